import {
  condition,
  defineSignal,
  setCurrentDetails,
  setHandler,
  upsertMemo,
} from '@temporalio/workflow';

export interface Stage {
  name: string;
  startedAt: number;
  seconds?: number;
  /** In shards, for a stage that fans out. Other stages report through heartbeats. */
  done?: number;
  total?: number;
  /** The workflow that does the stage, and keeps its progress. */
  child?: string;
}

/** Kept in the workflow's memo, which can be read when no worker is running. */
export interface ProgressMemo {
  stages?: Stage[];
  isPaused?: boolean;
}

export const setPaused = defineSignal<[boolean]>('setPaused');

const BATCHES_IN_FLIGHT = 64;

/** Runs a workflow's stages, and shows where it stands to `esle status` and the Temporal UI. */
export class Stages {
  private readonly stages: Stage[] = [];
  isPaused = false;
  /** Told whenever the run is paused or resumed. */
  onPause?: (isPaused: boolean) => void;

  constructor() {
    setHandler(setPaused, (isPaused) => {
      this.isPaused = isPaused;
      this.onPause?.(isPaused);
      this.show();
    });
  }

  get seconds(): Record<string, number> {
    return Object.fromEntries(
      this.stages.flatMap(({ name, seconds }) => (seconds === undefined ? [] : [[name, seconds]])),
    );
  }

  async run<T>(name: string, work: (stage: Stage) => Promise<T>, total?: number): Promise<T> {
    await this.untilResumed();
    const stage: Stage = { name, startedAt: Date.now(), ...(total && { done: 0, total }) };
    this.stages.push(stage);
    this.show();
    const result = await work(stage);
    stage.seconds = (Date.now() - stage.startedAt) / 1000;
    return result;
  }

  /** Calls `work` for each batch, a bounded number at a time, and returns the results in order. */
  fanOut<T>(
    name: string,
    batches: readonly { shards: number }[],
    work: (index: number, summary: string) => Promise<T>,
  ): Promise<T[]> {
    const total = batches.reduce((sum, { shards }) => sum + shards, 0);
    const workThrough = async (stage: Stage): Promise<T[]> => {
      const results: T[] = [];
      const waiting = batches.entries();
      const lane = async (): Promise<void> => {
        for (const [index, { shards }] of waiting) {
          await this.untilResumed();
          results[index] = await work(index, `${name} batch ${index + 1} of ${batches.length}`);
          stage.done = (stage.done ?? 0) + shards;
          this.show();
        }
      };
      await Promise.all(Array.from({ length: BATCHES_IN_FLIGHT }, lane));
      return results;
    };
    return this.run(name, workThrough, total);
  }

  private untilResumed(): Promise<void> {
    return condition(() => !this.isPaused);
  }

  show(): void {
    upsertMemo({ stages: this.stages, isPaused: this.isPaused } satisfies ProgressMemo);
    const lines = this.stages.map(({ name, seconds, done, total, child }) => {
      const running = total
        ? `${done} of ${total} shards`
        : `running${child ? ` in ${child}` : ''}`;
      return `- **${name}**: ${seconds === undefined ? running : `done in ${seconds.toFixed(1)} s`}`;
    });
    setCurrentDetails([...lines, ...(this.isPaused ? ['- **paused**'] : [])].join('\n'));
  }
}
