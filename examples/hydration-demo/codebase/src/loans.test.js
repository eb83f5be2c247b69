import assert from "node:assert/strict";
import test from "node:test";
import { dueDate } from "./loans.js";

test("a loan lasts three weeks", () => {
  assert.equal(dueDate(new Date(2026, 0, 1)).getDate(), 22);
});
