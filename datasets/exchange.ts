/** One request of a crawl, and what its answer means for the crawl. */
import { InputError, messageOf } from '../core/errors.js';
import { request, withoutSecrets } from './http.js';

export const DEFAULT_TIMEOUT_SECONDS = 180;
const MAX_BYTES = 256e6;

export type Setback =
  /** The server wants everyone to wait. It is no fault of the block. */
  | { kind: 'busy'; reason: string; seconds?: number }
  | { kind: 'unreachable'; reason: string }
  /** The request is at fault, so the same one would fail again. */
  | { kind: 'rejected'; reason: string }
  | { kind: 'failed'; reason: string; mayBeTooLarge?: boolean; seconds?: number };

export interface Answer {
  status: number;
  headers: Headers;
  body: Uint8Array;
}

/** Counts what a day's budget is charged. */
export interface Usage {
  requests: number;
  bytes: number;
}

/** Text from a server, made fit for a history and a terminal. */
export const quotable = (text: string): string =>
  withoutSecrets(text)
    .replace(/\p{Cc}/gu, ' ')
    .slice(0, 200);

export function retryAfter(headers: Headers): number | undefined {
  const text = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(text) ? Number(text) : (Date.parse(text) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.min(86_400, Math.max(1, seconds));
}

/** What a status other than 200 means. One that shuts us out ends the run, lest we hammer on. */
export function setbackOf(url: string, { status, headers }: Answer, detail = ''): Setback {
  const reason = quotable(`HTTP ${status}${detail && `: ${detail}`}`);
  const seconds = retryAfter(headers);
  if (status === 429) return { kind: 'busy', reason, seconds };
  if (status >= 500 || status === 408) return { kind: 'failed', reason, seconds };
  if (status < 300 || status === 400 || status === 404) return { kind: 'rejected', reason };
  // A redirect is not followed: it could lead to a host whose rules were never checked.
  const target = headers.get('location')?.split('?')[0];
  throw new InputError(
    status < 400
      ? `${url} redirects to ${quotable(target ?? 'nowhere')}. Give that URL instead.`
      : `${url} refuses us (${reason}). Check the URL, its credentials and the server's usage policy.`,
  );
}

export class Exchanges {
  readonly usage: Usage = { requests: 0, bytes: 0 };

  constructor(private readonly signal: AbortSignal) {}

  /** Reads the whole answer, giving up when the server is silent for `patience` seconds. */
  async send(url: string, patience: number, init?: RequestInit): Promise<Answer | Setback> {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), 1000 * patience);
    const signal = AbortSignal.any([this.signal, silence.signal]);
    const chunks: Uint8Array[] = [];
    let response: Response | undefined;
    let bytes = 0;
    try {
      response = await request(url, { ...init, redirect: 'manual', signal });
      for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
        timer.refresh();
        chunks.push(chunk);
        if ((bytes += chunk.length) > MAX_BYTES) throw new Error('it is too large');
      }
      return { status: response.status, headers: response.headers, body: Buffer.concat(chunks) };
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof Error && error.name === 'SetupError') throw error;
      const cause = quotable(messageOf(error));
      if (silence.signal.aborted) {
        return { kind: 'failed', reason: `no answer in ${patience} s`, mayBeTooLarge: true };
      }
      if (response) {
        return { kind: 'failed', reason: `the reply broke off: ${cause}`, mayBeTooLarge: true };
      }
      const wasCut = /ECONNRESET|UND_ERR_SOCKET|EPIPE|HPE_/.test(messageOf(error));
      return { kind: wasCut ? 'failed' : 'unreachable', reason: cause };
    } finally {
      clearTimeout(timer);
      this.usage.requests++;
      // A gzipped reply is charged at its size on the wire, when the server states it.
      this.usage.bytes += Math.min(bytes, Number(response?.headers.get('content-length') ?? bytes));
    }
  }
}
