/** The commands that only read a snapshot. */
import { exportTable } from '../core/store/export.js';
import { Snapshot } from '../core/store/snapshot.js';
import { addressFrom, type CommonFlags } from './config.js';
import { print, printRows } from './output.js';

export async function query(sql: string, flags: CommonFlags): Promise<void> {
  const snapshot = await Snapshot.open(addressFrom(flags));
  printRows(flags.json, await snapshot.query(sql));
}

export async function exportTo(table: string, file: string, flags: CommonFlags): Promise<void> {
  const rows = await exportTable(await Snapshot.open(addressFrom(flags)), table, file);
  print(flags.json, { table, file, rows }, () => `Wrote ${rows} rows of ${table} to ${file}.`);
}
