import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { built } from '../../infra/paths.js';
import { newDirectory } from './files.js';

/** The built command line, in a working directory and with a store of its own. */
export class Esle {
  readonly directory = newDirectory();

  constructor(readonly env: Record<string, string> = {}) {}

  get store() {
    return this.env.ESLE_STORE ?? `${this.directory}/esle-store`;
  }

  start(...args: string[]) {
    const child = spawn(process.execPath, [built('cli/main.js'), ...args], {
      cwd: this.directory,
      env: { ...process.env, ...this.env },
    });
    const output = { stdout: '', stderr: '' };
    child.stdout.on('data', (text) => (output.stdout += text));
    child.stderr.on('data', (text) => (output.stderr += text));
    const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
    return { child, output, ended };
  }

  async json(...args: string[]) {
    const { code, stdout, stderr } = await this.start(...args, '--json').ended;
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }

  /** Starts `up` or `worker`, and waits until it says where it listens. */
  async serve(...args: string[]) {
    const server = this.start(...args, '--listen', '0', '--json');
    await until(
      () => server.output.stdout.endsWith('\n') || server.child.exitCode !== null,
      args[0],
    );
    assert.equal(server.child.exitCode, null, server.output.stderr);
    return {
      ...server,
      ...(JSON.parse(server.output.stdout) as { temporal: string; monitor: string }),
    };
  }

  query(sql: string, ...flags: string[]) {
    return this.json('query', sql, ...flags);
  }

  /** Expects the command to fail with that exit code, and to give that cause. */
  async fails(expectedCode: number, cause: RegExp, ...args: string[]) {
    const { code, stdout, stderr } = await this.start(...args).ended;
    assert.match(stderr, cause);
    assert.equal(code, expectedCode, stderr);
    assert.equal(stdout, '');
  }
}

export async function until<T>(condition: () => T | Promise<T>, what: string, seconds = 60) {
  for (const deadline = Date.now() + 1000 * seconds; Date.now() < deadline; await sleep(20)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`gave up waiting for ${what}`);
}
