export const freeCopies = (copies) => copies.filter((copy) => !copy.lent);
