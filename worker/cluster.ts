import { Client, Connection } from '@temporalio/client';
import { type ClientConnectConfig, loadClientConnectConfig } from '@temporalio/envconfig';
import proto from '@temporalio/proto';
import { messageOf, SetupError } from '../core/errors.js';
import { holdDevServer } from '../infra/dev-server.js';

export const HISTORY_DAYS = 30;

/** The Temporal service that runs a store's workflows. */
export interface Cluster extends AsyncDisposable {
  client: Client;
  config: ClientConnectConfig;
  isLocal: boolean;
  /** The base of the Temporal UI's links, when it is known. */
  ui?: string;
  /** Settles if the local server dies. */
  lost: Promise<unknown>;
}

/** Only these two choose a cluster, so that a profile left in a file never redirects a local run. */
export function usesOwnCluster(): boolean {
  return Boolean(process.env.TEMPORAL_ADDRESS ?? process.env.TEMPORAL_PROFILE);
}

/** The user's cluster if the environment names one, or else the store's own dev server. */
export async function connectToCluster(store: string): Promise<Cluster> {
  const local = usesOwnCluster() ? undefined : await holdDevServer(store);
  const config = local
    ? { connectionOptions: { address: local.address } }
    : loadClientConnectConfig();
  const connection = await Connection.connect(config.connectionOptions).catch((error: unknown) => {
    local?.[Symbol.dispose]();
    throw new SetupError(
      `Cannot reach Temporal at ${config.connectionOptions.address}: ${messageOf(error)}`,
    );
  });
  const client = new Client({ connection, namespace: config.namespace });
  if (local) {
    // The dev server has no flag for this, and would forget a run after a day.
    await client.workflowService.updateNamespace({
      namespace: client.options.namespace,
      config: {
        workflowExecutionRetentionTtl: proto.google.protobuf.Duration.fromObject({
          seconds: HISTORY_DAYS * 86_400,
        }),
      },
    });
  }
  return {
    client,
    config,
    isLocal: local !== undefined,
    ui: local?.ui ?? process.env.ESLE_TEMPORAL_UI,
    lost: local?.lost ?? new Promise(() => undefined),
    async [Symbol.asyncDispose](): Promise<void> {
      await connection.close();
      local?.[Symbol.dispose]();
    },
  };
}
