import { blaming } from '../../datasets/inputs.js';
import { refuse, request } from '../../datasets/http.js';

/** The body of the POST. */
export interface Alarm {
  event: 'failed' | 'gated';
  /** The whole story in a line, under the name that chat services show. */
  text: string;
  job: string;
  region: string;
  store: string;
  error: { type: string; message: string };
  workflowId: string;
  runId: string;
}

const TIMEOUT_MS = 15_000;

export function callWebhook({ url, alarm }: { url: string; alarm: Alarm }): Promise<void> {
  return blaming(url, async () => {
    const response = await request(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(alarm),
      // Following a redirect would turn the POST into a GET, and lose the alarm without a sign.
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) await refuse(url, response);
    await response.body?.cancel();
  });
}
