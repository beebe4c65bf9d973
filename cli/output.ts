/** Results go to stdout: as text for people, or with --json for programs. */
import { styleText } from 'node:util';

const LIST_ITEMS_SHOWN = 4;

function show(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (typeof value === 'number')
    return String(Number.isInteger(value) ? value : +value.toPrecision(8));
  if (Array.isArray(value)) {
    const rest = value.length > LIST_ITEMS_SHOWN ? [`… ${value.length} in all`] : [];
    return `[${[...value.slice(0, LIST_ITEMS_SHOWN).map(show), ...rest].join(', ')}]`;
  }
  // A name from a map must not be able to steer the terminal.
  return (typeof value === 'string' ? value : JSON.stringify(value)).replace(/\p{Cc}/gu, ' ');
}

export function formatTable(rows: readonly object[]): string {
  if (rows.length === 0) return '(no rows)';
  const columns = Object.keys(rows[0]).map((name) => {
    const values = rows.map((row) => (row as Record<string, unknown>)[name]);
    const cells = [name, ...values].map(show);
    const width = cells.reduce((widest, { length }) => Math.max(widest, length), 0);
    const isNumeric = values.some((value) => typeof value === 'number');
    return cells.map((cell) => (isNumeric ? cell.padStart(width) : cell.padEnd(width)));
  });
  const [header, ...lines] = columns[0].map((_, row) =>
    columns
      .map((cells) => cells[row])
      .join('  ')
      .trimEnd(),
  );
  return [process.stdout.isTTY ? styleText('bold', header) : header, ...lines].join('\n');
}

export function print(asJson: boolean | undefined, value: unknown, text: () => string): void {
  process.stdout.write(`${asJson ? JSON.stringify(value) : text()}\n`);
}

export function printRows(asJson: boolean | undefined, rows: readonly object[]): void {
  print(asJson, rows, () => formatTable(rows));
}

export function formatDuration(seconds: number): string {
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800
    ? `${(seconds / 3600).toFixed(1)} h`
    : `${(seconds / 86_400).toFixed(1)} days`;
}
