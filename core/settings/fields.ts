/** The kinds of value that settings take. */
import { z } from 'zod';

export interface SettingMeta {
  /** How the flag's value is shown in help; absent for a switch. */
  argument?: string;
  description: string;
  /** A relative path in a config file is relative to that file. */
  isLocation?: boolean;
}

export const regionName = z.coerce
  .string()
  .regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u, 'use up to 64 letters, digits, ".", "_" and "-"');

const SECRET_PARAMETER =
  /[?&][^=&]*(token|key|sig|secret|password|credential|auth)[^=&]*=(?!\$\{)/i;
const PASSWORD = /^\w+:\/\/[^/?#]*[^/?#}]@/;

export const location = z
  .string()
  .min(1)
  .refine(
    (text) => !text.includes('://') || !(SECRET_PARAMETER.test(text) || PASSWORD.test(text)),
    "the URL holds a credential, which Temporal's history would keep. Put it in an " +
      'environment variable and write ${ESLE_SECRET_NAME} in its place',
  );

export const whole = (least: number, most: number): z.ZodCoercedNumber =>
  z.coerce
    .number('expected a number')
    .int('expected a whole number')
    .min(least, `expected at least ${least}`)
    .max(most, `expected at most ${most}`);

export const meta = (
  argument: string | undefined,
  description: string,
): SettingMeta & z.GlobalMeta => ({
  argument,
  description,
});
export const file = (argument: string, description: string): SettingMeta & z.GlobalMeta => ({
  ...meta(argument, description),
  isLocation: true,
});
