export const DEVICE_CHOICES = ['auto', 'cuda', 'webgpu', 'cpu'] as const;

export type DeviceChoice = (typeof DEVICE_CHOICES)[number];

/** Where tensors live. */
export interface Device {
  kind: Exclude<DeviceChoice, 'auto'>;
  /** The maker's name for it. */
  name: string;
}

export const describeDevice = ({ kind, name }: Device): string => `${kind} (${name})`;

/** The same work may succeed in smaller batches. */
export class DeviceMemoryError extends Error {
  override name = 'DeviceMemoryError';
}
