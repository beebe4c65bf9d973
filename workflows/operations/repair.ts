import { log } from '@temporalio/workflow';
import type { Settings } from '../../core/settings.js';
import { on } from '../queues.js';
import { causeOf } from './failures.js';

const MAX_REPAIRS = 5;

/**
 * Starts over when an object turns out damaged. Once that is set aside, the step that made it has no
 * sound receipt and is done again. One that no step can make comes up twice, and fails the run.
 */
export async function repairing<T>(
  settings: Settings,
  attempt: (isRepair: boolean) => Promise<T>,
): Promise<T> {
  const complaints: string[] = [];
  for (;;) {
    try {
      return await attempt(complaints.length > 0);
    } catch (error) {
      const { type, message: complaint } = causeOf(error);
      const isHopeless = complaints.includes(complaint) || complaints.length === MAX_REPAIRS;
      if (type !== 'CorruptionError' || isHopeless) throw error;
      complaints.push(complaint);
      log.warn(`Repairing the store: ${complaint}`);
      await on('cpu', 'Set damaged objects aside').setDamagedAside({ settings, complaint });
    }
  }
}
