/** Reads dates in SQL, so that the same rules serve a list of ports and a billion trips. */
import { InputError } from '../core/errors.js';
import { type Database, literal } from '../core/store/database.js';
import { queryFile } from './tabular.js';

export type DateOrder = 'dmy' | 'mdy';

const DAY_AND_MONTH = String.raw`^(\d{1,2})[/.-](\d{1,2})[/.-]\d{2}`;
const CLOCKS = ['', ' %H:%M', ' %H:%M:%S', ' %H:%M:%S.%f', ' %I:%M %p', ' %I:%M:%S %p'];
const NAMED_MONTHS = ['%b', '%B'].flatMap((month) => [
  `%d/${month}/%y`,
  `%d/${month}/%Y`,
  `%d ${month} %Y`,
  `${month} %d %Y`,
]);

/** Which comes first in dates such as 01/02/2024, as far as the column shows it. */
export async function findDateOrder(
  database: Database,
  relation: string,
  column: string,
  preferred?: DateOrder,
): Promise<DateOrder> {
  const [found] = await queryFile<Record<DateOrder | 'doubtful', string | null>>(
    database,
    `SELECT any_value(text) FILTER (first > 12) AS dmy, any_value(text) FILTER (second > 12) AS mdy,
       any_value(text) FILTER (first != second) AS doubtful
     FROM (SELECT text, TRY_CAST(parts.a AS INT) AS first, TRY_CAST(parts.b AS INT) AS second
           FROM (SELECT ${column} AS text, regexp_extract(text, '${DAY_AND_MONTH}', ['a', 'b']) AS parts FROM ${relation}))`,
  );
  if (found.dmy && found.mdy) {
    throw new InputError(
      `its dates put the day first ("${found.dmy}") and the month first ("${found.mdy}").`,
    );
  }
  if (found.dmy || found.mdy) return found.dmy ? 'dmy' : 'mdy';
  if (!found.doubtful || preferred) return preferred ?? 'dmy';
  throw new InputError(
    `the date "${found.doubtful}" is ambiguous: nothing shows whether the day or the month comes first. ` +
      'Say which with --date-order dmy or --date-order mdy.',
  );
}

/** An expression for the text's TIMESTAMP, or NULL. A time zone in the text is ignored. */
export function timestampOf(text: string, order: DateOrder): string {
  const days = order === 'dmy' ? '%d/%m' : '%m/%d';
  const formats = [`${days}/%y`, `${days}/%Y`, '%Y/%m/%d', '%Y/%m', ...NAMED_MONTHS].flatMap(
    (date) => CLOCKS.map((clock) => literal(date + clock)),
  );
  const slashed = String.raw`regexp_replace(replace(${text}, ',', ''), '^(\w+)[.-](\w+)(?:[.-](\d+))?', '\1/\2/\3')`;
  return String.raw`CASE
    WHEN regexp_matches(${text}, '^\d{4}-\d\d-\d\d') THEN TRY_CAST(regexp_replace(${text}, '(:\d\d(\.\d+)?) ?(Z|UTC|[+-]\d\d:?\d*)$', '\1') AS TIMESTAMP)
    WHEN regexp_matches(${text}, '^(19|20)\d\d(\.0)?$') THEN make_timestamp(${text}[:4]::INT, 1, 1, 0, 0, 0)
    WHEN regexp_matches(${text}, '^(19|20)\d{6}$') THEN try_strptime(${text}, '%Y%m%d')
    WHEN regexp_matches(${text}, '^\d{10}(\d{3})?$') THEN epoch_ms(rpad(${text}, 13, '0')::BIGINT)
    ELSE try_strptime(rtrim(${slashed}, '/'), [${formats.join(', ')}]) END`;
}
