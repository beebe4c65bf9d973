import { codeOf, InputError, messageOf, SetupError } from '../core/errors.js';

const USER_AGENT = 'esle (location embeddings from OpenStreetMap)';

/** Fills in `${ESLE_SECRET_…}`. Other variables stay out of reach of whoever starts a workflow. */
function withSecrets(location: string): string {
  return location.replace(/\$\{(ESLE_SECRET_\w+)\}/g, (_, name: string) => {
    const secret = process.env[name];
    if (secret === undefined) throw new SetupError(`${name} is not set for this worker.`);
    return secret;
  });
}

/** A server may echo what it was sent. */
export function withoutSecrets(text: string): string {
  for (const [name, secret] of Object.entries(process.env)) {
    if (!name.startsWith('ESLE_SECRET_') || !secret) continue;
    for (const spelling of [secret, encodeURIComponent(secret)])
      text = text.replaceAll(spelling, '…');
  }
  return text;
}

/** Sends a request, following redirects. No error it raises holds a secret. */
export async function request(location: string, init: RequestInit = {}): Promise<Response> {
  const url = URL.parse(withSecrets(location));
  if (!url) throw new InputError('it is not a valid URL.');
  const headers = new Headers(init.headers);
  headers.set('user-agent', USER_AGENT);
  if (url.username || url.password) {
    const credentials = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`));
    headers.set('authorization', `Basic ${credentials.toString('base64')}`);
    url.username = url.password = '';
  }
  try {
    return await fetch(url, { ...init, headers });
  } catch (error) {
    const { cause = error } = error as Error;
    if (codeOf(cause) === 'ENOTFOUND') throw new InputError('there is no such host.');
    throw new Error(
      `No answer from ${location}: ${codeOf(cause) ?? withoutSecrets(messageOf(cause))}`,
    );
  }
}

/** Raises an error for a refusal: a final one, unless waiting may help. */
export async function refuse(location: string, response: Response): Promise<never> {
  await response.body?.cancel();
  const { status, statusText } = response;
  const isFinal = status < 500 && status !== 408 && status !== 429;
  if (isFinal) throw new InputError(`the server answered ${status} ${statusText}.`);
  throw new Error(`${location} answered ${status} ${statusText}`);
}

export async function get(
  location: string,
): Promise<{ body: AsyncIterable<Uint8Array>; headers: Headers }> {
  const response = await request(location);
  if (!response.ok || !response.body) return refuse(location, response);
  return { body: response.body, headers: response.headers };
}
