import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

// Mocha's workers inherit the variable, so one teardown removes the files of all.
export const TEMPORARY = (process.env.ESLE_TEST_FILES ??= mkdtempSync(
  path.join(tmpdir(), 'esle-test-'),
));

export const REAL_DATA =
  process.env.ESLE_DATA ?? fileURLToPath(new URL('../../../shared/data', import.meta.url));

export const newDirectory = () => mkdtempSync(path.join(TEMPORARY, 'case-'));

export function newFile(name: string, content: string | Uint8Array) {
  const file = path.join(newDirectory(), name);
  writeFileSync(file, content);
  return file;
}

/** The path of a real data file. Where there is none, the test is skipped and says why. */
export function realData(test: Mocha.Context, name: string) {
  const file = path.join(REAL_DATA, name);
  if (existsSync(file)) return file;
  console.log(`      skipped: ${name} is not in ${REAL_DATA} (set ESLE_DATA)`);
  return test.skip();
}
