/** The Foursquare files of Yang, Zhang, Zheng and Yu (2015) as published: Latin-1, with no header. */
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError, messageOf } from '../core/errors.js';
import { headOf } from './inputs.js';

/** It is decoded whole. The larger of the published files has under 100 MB. */
const MAX_MIB = 500;
const HEADER = 'user\tpoi\tcategory id\tcategory\tlat\tlon\ttz offset min\tutc time\n';
const FIRST_ROW = /^\s*([^\t\n]*\t){7}\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}\s/;

/** Rewrites `Tue Apr 03 18:00:09 +0000 2012` in ISO 8601, and leaves other text as it is. */
export const withIsoDate = (text: string): string =>
  String.raw`CASE WHEN regexp_matches(${text}, '^\w{3} \w{3} \d\d [\d:]{8} [+-]\d{4} \d{4}$')
    THEN coalesce(strftime(try_strptime(${text}[5:20] || ${text}[27:], '%b %d %H:%M:%S %Y'), '%Y-%m-%dT%H:%M:%S') || ${text}[21:25], ${text})
    ELSE ${text} END`;

/** A file in that layout is copied into `scratch` as UTF-8 with a header. Any other is returned. */
export async function withHeader(file: string, scratch: string): Promise<string> {
  const isPacked = (await headOf(file)).toString('latin1').startsWith('\x1f\x8b');
  const open = (): Readable =>
    isPacked
      ? pipeline(createReadStream(file), createGunzip(), () => undefined)
      : createReadStream(file);
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of open() as AsyncIterable<Buffer>) {
      if (size === 0 && !FIRST_ROW.test(chunk.toString())) break;
      chunks.push(chunk);
      if ((size += chunk.length) > MAX_MIB << 20) break;
    }
  } catch (error) {
    throw new InputError(`it is damaged: ${messageOf(error)}.`);
  }
  if (size === 0) return file;
  if (size > MAX_MIB << 20)
    throw new InputError(
      `without a header it may have ${MAX_MIB} MiB. Add one, and save it as UTF-8.`,
    );

  const bytes = Buffer.concat(chunks);
  const copy = path.join(scratch, 'foursquare.tsv');
  const text = new TextDecoder(isUtf8(bytes) ? 'utf-8' : 'latin1').decode(bytes);
  await writeFile(copy, [HEADER, text]);
  return copy;
}
