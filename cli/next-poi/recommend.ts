import { InputError } from '../../core/errors.js';
import { type Question, Recommender } from '../../core/nextpoi/recommender.js';
import {
  doubles,
  encodeTable,
  flags as booleans,
  integers,
  texts,
} from '../../core/store/arrow.js';
import { log } from '../../infra/log.js';
import { addressFrom, type CommonFlags } from '../config.js';
import { formatTable, print } from '../output.js';
import { save } from './files.js';

type Flags = CommonFlags & Partial<Question> & { all?: string };

async function writeAll(recommender: Recommender, file: string, flags: Flags): Promise<void> {
  const rows = recommender.users.flatMap((user) =>
    recommender.recommend({ ...flags, user }).pois.map((poi) => ({ user, ...poi })),
  );
  const table = encodeTable({
    user_id: texts(rows.map(({ user }) => user)),
    rank: integers(rows.map(({ rank }) => rank)),
    poi_id: texts(rows.map((row) => row.poi_id)),
    category: texts(rows.map(({ category }) => category)),
    lat: doubles(rows.map(({ lat }) => lat)),
    lon: doubles(rows.map(({ lon }) => lon)),
    score: doubles(rows.map(({ score }) => score)),
    is_new: booleans(rows.map((row) => row.is_new)),
  });
  await save(file, table);
  const users = recommender.users.length;
  print(
    flags.json,
    { file, users, rows: rows.length },
    () => `Wrote ${rows.length} rows for ${users} users to ${file}.`,
  );
}

const rounded = (rows: readonly { score: number }[]): object[] =>
  rows.map((row) => ({ ...row, score: row.score.toFixed(4) }));

export async function recommend(flags: Flags): Promise<void> {
  const { user = '', all } = flags;
  if (!user === !all) throw new InputError('Give either --user ID, or --all FILE for every user.');
  if (all && !/\.(arrow|feather)$/i.test(all))
    throw new InputError(`--all writes Arrow, so ${all} should end in .arrow.`);
  const recommender = await Recommender.open(addressFrom(flags));
  if (all) return writeAll(recommender, all, flags);

  const answer = recommender.recommend({ ...flags, user });
  for (const note of answer.notes) log.warn(note);
  print(flags.json, answer, () =>
    [answer.categories, answer.pois].map((rows) => formatTable(rounded(rows))).join('\n\n'),
  );
}
