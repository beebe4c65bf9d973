import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import open from 'open';
import { replaceFile } from '../core/store/export.js';
import { Snapshot } from '../core/store/snapshot.js';
import { cachePath } from '../infra/cache.js';
import { buildReport } from '../report/report.js';
import { addressFrom, type CommonFlags } from './config.js';
import { print } from './output.js';

/** Builds the page anew, so that it shows the studies and next-POI results made since the run. */
export async function report(flags: CommonFlags & { out?: string }): Promise<void> {
  const snapshot = await Snapshot.open(addressFrom(flags));
  const file = path.resolve(flags.out ?? cachePath('reports', `${snapshot.manifest.region}.html`));
  const page = await buildReport(snapshot);
  await replaceFile(file, (partial) => writeFile(partial, page));
  print(flags.json, { file }, () => file);
  if (process.stdout.isTTY && !flags.out && !flags.json) await open(file);
}
