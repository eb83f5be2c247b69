import assert from "node:assert/strict";
import test from "node:test";
import { fineInCents } from "./fines.js";

test("an early return costs nothing", () => {
  assert.equal(fineInCents(-2), 0);
});
