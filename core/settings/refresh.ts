import { z } from 'zod';
import { location, meta } from './fields.js';

const share = (usual: number): z.ZodDefault<z.ZodCoercedNumber> => {
  const fault = 'expected a number from 0 to 1';
  return z.coerce.number(fault).min(0, fault).max(1, fault).default(usual);
};

/** Services whose webhook URL is itself the password. */
const SECRET_PATH = /hooks\.slack\.com|discord(app)?\.com\/api\/webhooks|webhook\.office\.com/i;

export const webhookUrl = location
  .regex(/^(https?:\/\/|\$\{ESLE_SECRET_)/i, 'expected an http(s) URL, or ${ESLE_SECRET_NAME}')
  .refine(
    (url) => !SECRET_PATH.test(url) || url.includes('${'),
    'that URL is a secret. Put it in an environment variable and write ${ESLE_SECRET_NAME}',
  );

export const refreshSettings = {
  maxDrift: share(0.05).meta(
    meta('F1', "retrain when the labels' micro F1 is this far below the model's first (0.05)"),
  ),
  maxFeatureLoss: share(0.1).meta(
    meta('SHARE', 'refuse a map that has lost more than this share of its features (0.1)'),
  ),
  maxQualityDrop: share(0.1).meta(
    meta('F1', "refuse a run whose micro F1 is this far below the last snapshot's (0.1)"),
  ),
  force: z
    .boolean()
    .default(false)
    .meta(meta(undefined, 'publish despite lost features or lower quality')),
  webhook: webhookUrl.optional().meta(meta('URL', 'gets a POST when a run fails or is refused')),
};
