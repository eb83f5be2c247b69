import assert from "node:assert/strict";
import test from "node:test";
import { freeCopies } from "./stock.js";

test("a lent copy is not free", () => {
  assert.deepEqual(freeCopies([{ lent: true }]), []);
});
