#!/usr/bin/env node
import { dueDate } from "./loans.js";

console.log(`A book lent today is due on ${dueDate(new Date()).toDateString()}.`);
