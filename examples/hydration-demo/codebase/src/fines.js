export const fineInCents = (daysLate) => Math.max(0, daysLate) * 10;
