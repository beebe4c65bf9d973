import { z } from 'zod';
import { settingsSchema } from '../settings.js';

type Schema = z.core.JSONSchema.JSONSchema;

/** What an editor needs to check and complete esle.yaml. No key is required, since flags can give it. */
export function configSchema(): Schema & { properties: Record<string, Schema> } {
  const { $schema, properties = {} } = z.toJSONSchema(settingsSchema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      delete jsonSchema.argument;
      delete jsonSchema.isLocation;
    },
  });
  const described = properties as Record<string, Schema>;
  return {
    $schema,
    title: 'esle.yaml',
    type: 'object',
    properties: {
      ...described,
      // zod describes a preprocessed value only as it is afterwards.
      bbox: {
        description: described.bbox.description,
        anyOf: [{ type: 'string' }, described.bbox],
      },
    },
    additionalProperties: false,
  };
}
