import { addWeeks } from "date-fns";

export const dueDate = (lent) => addWeeks(lent, 3);
