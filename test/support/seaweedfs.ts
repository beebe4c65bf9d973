import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { S3 } from '@aws-sdk/client-s3';
import { install, PACKAGES } from '../../infra/conda.js';
import { freePorts, LOOPBACK, spawnTethered } from '../../infra/processes.js';
import { until } from './cli.js';
import { newDirectory } from './files.js';

const CREDENTIALS = { accessKeyId: 'test-key', secretAccessKey: 'test-secret-value' };
const SERVICES = ['s3', 'master', 'volume', 'filer'];

/** A real S3 server on loopback, with a bucket named `maps`. */
export class SeaweedFs {
  private readonly directory = newDirectory();
  private server?: ChildProcess;
  private ports?: number[];

  get env() {
    return {
      AWS_ENDPOINT_URL: `http://${LOOPBACK}:${this.ports?.[0]}`,
      AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
      AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
      AWS_REGION: 'us-east-1',
    };
  }

  get client() {
    const { AWS_ENDPOINT_URL: endpoint, AWS_REGION: region } = this.env;
    return new S3({
      endpoint,
      region,
      credentials: CREDENTIALS,
      forcePathStyle: true,
      maxAttempts: 1,
    });
  }

  async start() {
    const ports = (this.ports ??= await freePorts(2 * SERVICES.length));
    const args = [
      ...['server', '-s3', `-dir=${this.directory}`, `-ip=${LOOPBACK}`, `-ip.bind=${LOOPBACK}`],
      ...[
        '-s3.port.iceberg=0',
        '-master.telemetry=false',
        '-master.volumeSizeLimitMB=64',
        '-volume.max=100',
      ],
      ...SERVICES.flatMap((name, i) => [
        `-${name}.port=${ports[2 * i]}`,
        `-${name}.port.grpc=${ports[2 * i + 1]}`,
      ]),
    ];
    const weed = `${await install(PACKAGES.seaweedfs)}/bin/weed`;
    this.server = spawnTethered(weed, args, 'ignore', { ...process.env, ...this.env });
    const { client } = this;
    await until(async () => {
      await client.createBucket({ Bucket: 'maps' }).catch(() => undefined);
      return client
        .putObject({ Bucket: 'maps', Key: 'ready', Body: Buffer.alloc(2048) })
        .catch(() => undefined);
    }, 'SeaweedFS');
    return this;
  }

  async stop() {
    if (this.server?.exitCode !== null) return;
    this.server.stdin?.end();
    await once(this.server, 'exit');
  }
}
