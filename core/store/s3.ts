import { open } from 'node:fs/promises';
import path from 'node:path';
import {
  type ListObjectsV2Output,
  paginateListObjectsV2,
  S3,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { InputError, messageOf } from '../errors.js';
import type { Entry, Store } from './store.js';

/** A client set up by the standard AWS variables and files. */
export function connectToS3(): S3 {
  // The pinned SDK supports Node 20. Its notice about later ones would break the JSON logs.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const hasOwnEndpoint = Boolean(process.env.AWS_ENDPOINT_URL_S3 ?? process.env.AWS_ENDPOINT_URL);
  return new S3({
    // The SDK has no timeouts of its own, and a hung socket would hold an activity for good.
    requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 },
    followRegionRedirects: true,
    // Compatible servers rarely have a DNS name per bucket, and some reject the SDK's checksums.
    ...(hasOwnEndpoint && {
      region: process.env.AWS_REGION ?? 'us-east-1',
      forcePathStyle: true,
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
    }),
  });
}

export function parseS3Url(url: string): { bucket: string; key: string } {
  const [bucket, ...parts] = url.slice('s3://'.length).split('/');
  return { bucket, key: parts.filter(Boolean).join('/') };
}

const FINAL_REFUSALS = new Set(['NoSuchBucket', 'InvalidBucketName', 'CredentialsProviderError']);

/** Marks the failures that no retry will mend. */
export function explainS3Error(error: unknown, url: string): unknown {
  const status = error instanceof S3ServiceException ? error.$metadata.httpStatusCode : undefined;
  const isFinal =
    status === 403 ||
    status === 404 ||
    FINAL_REFUSALS.has((error as Error).name) ||
    messageOf(error) === 'Region is missing';
  return isFinal ? new InputError(`Cannot use ${url}: ${messageOf(error)}`) : error;
}

const STREAM_FROM_BYTES = 8 << 20;

export class S3Store implements Store {
  private readonly client = connectToS3();
  private readonly bucket: string;
  private readonly prefix: string;

  constructor(readonly location: string) {
    const { bucket, key } = parseS3Url(location);
    this.bucket = bucket;
    this.prefix = key && `${key}/`;
  }

  get(key: string): Promise<Uint8Array | undefined> {
    return this.attempt(async () => {
      const { Body } = await this.client.getObject(this.address(key));
      return Body?.transformToByteArray();
    });
  }

  async has(key: string): Promise<boolean> {
    return (await this.attempt(() => this.client.headObject(this.address(key)))) !== undefined;
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.attempt(() => this.client.putObject({ ...this.address(key), Body: bytes }));
  }

  async putFile(key: string, file: string): Promise<void> {
    await using source = await open(file);
    const { size } = await source.stat();
    // Only bytes can be sent twice, so only they get the SDK's retries.
    const Body = size < STREAM_FROM_BYTES ? await source.readFile() : source.createReadStream();
    await this.attempt(() =>
      this.client.putObject({ ...this.address(key), Body, ContentLength: size }),
    );
  }

  async delete(key: string): Promise<void> {
    await this.attempt(() => this.client.deleteObject(this.address(key)));
  }

  async *list(folder: string): AsyncIterable<Entry> {
    for await (const { Contents = [] } of this.pages(folder)) {
      for (const { Key = '', Size = 0, LastModified = new Date() } of Contents) {
        yield { key: Key.slice(this.prefix.length), bytes: Size, modified: LastModified };
      }
    }
  }

  async folders(folder: string): Promise<string[]> {
    const names: string[] = [];
    for await (const { CommonPrefixes = [] } of this.pages(folder, '/')) {
      names.push(...CommonPrefixes.map(({ Prefix = '' }) => path.posix.basename(Prefix)));
    }
    return names;
  }

  private async *pages(folder: string, Delimiter?: string): AsyncIterable<ListObjectsV2Output> {
    const request = { Bucket: this.bucket, Prefix: `${this.prefix}${folder}/`, Delimiter };
    try {
      yield* paginateListObjectsV2({ client: this.client }, request);
    } catch (error) {
      throw explainS3Error(error, this.location);
    }
  }

  private address(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: this.prefix + key };
  }

  /** Gives undefined for a key that does not exist. */
  private async attempt<T>(request: () => Promise<T>): Promise<T | undefined> {
    try {
      return await request();
    } catch (error) {
      if (['NoSuchKey', 'NotFound'].includes((error as Error).name)) return undefined;
      throw explainS3Error(error, this.location);
    }
  }
}
