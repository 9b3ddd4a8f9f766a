/** `npm run fuzz -- [NAME...] [--seconds N] [--input FILE]`: searches for inputs that break a target's properties. */
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Argument, InvalidArgumentError, program } from 'commander';
import { jazzer } from './jazzer.ts';
import type { Target } from './target.ts';
import { isSynchronous, loadTarget, targetNames } from './targets.ts';

const WORK = fileURLToPath(new URL('.work', import.meta.url));
const SOURCE = fileURLToPath(new URL('../src/', import.meta.url));
const MOST_INPUT_BYTES = 2048;
const MOST_MEMORY_MB = 1500;
/** By the clock, so it is for what never ends. `entry.ts` bounds processor time. */
const HANG_MS = 30_000;
const SHOWN_LOG_LINES = 50;

async function search(name: string, target: Target, seconds: number) {
  const { seeds, covers, words = [] } = target;
  const folder = join(WORK, name);
  const corpus = join(folder, 'corpus');
  mkdirSync(corpus, { recursive: true });
  for (const seed of seeds) {
    writeFileSync(join(corpus, hash('sha1', seed)), seed);
  }

  const dictionary = join(folder, 'words');
  writeFileSync(dictionary, words.map((word) => `"${word.toString('hex').replace(/../g, '\\x$&')}"\n`).join(''));

  // Its detectors watch for shell commands and file names, which no target has.
  const common = [
    corpus,
    ...(isSynchronous(target) ? ['--sync'] : []),
    '--timeout',
    String(HANG_MS),
    '--disableBugDetectors',
    '.*',
  ];
  const engine = ['--', `-artifact_prefix=${folder}/`, `-rss_limit_mb=${MOST_MEMORY_MB}`];
  const bounds = [`-max_total_time=${seconds}`, `-max_len=${MOST_INPUT_BYTES}`, '-print_final_stats=1'];
  const hints = words.length > 0 ? [`-dict=${dictionary}`] : [];
  const { hasPassed, log } = await jazzer(name, [...common, '--includes', SOURCE, ...engine, ...bounds, ...hints]);
  writeFileSync(join(folder, 'log'), log);
  if (!hasPassed) {
    const lines = log.split('\n').filter((line) => !/^(#\d|stat::)/.test(line));
    console.error(lines.slice(-SHOWN_LOG_LINES).join('\n'));
    process.exitCode = 1;
    return { finding: relative('.', /Test unit written to (.+)/.exec(log)?.[1] ?? join(folder, 'log')) };
  }

  const reports = ['--coverage', '--coverageDirectory', folder, '--coverageReporters', 'json-summary'];
  const covered = covers.flatMap((part) => ['--includes', part]);
  const replay = await jazzer(name, [...common, ...reports, ...covered, ...engine, '-runs=0']);
  assert(replay.hasPassed, replay.log);
  const { statements, branches } = JSON.parse(readFileSync(join(folder, 'coverage-summary.json'), 'utf8')).total;
  return {
    executions: Number(/number_of_executed_units: *(\d+)/.exec(log)?.[1]),
    kept: readdirSync(corpus).length,
    'statements %': Math.floor(statements.pct),
    'branches %': Math.floor(branches.pct),
  };
}

function wholeSeconds(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) {
    throw new InvalidArgumentError('Give a whole number of seconds, such as 60.');
  }
  return Number(text);
}

async function replay(target: Target, input: Buffer): Promise<object> {
  const before = process.cpuUsage();
  const taken = await target.run(input);
  return { taken, 'processor ms': Math.round(process.cpuUsage(before).user / 1000) };
}

await program
  .name('npm run fuzz --')
  .addArgument(new Argument('[names...]', 'the targets; all by default').choices(targetNames))
  .option('--seconds <n>', 'for each target', wholeSeconds, 60)
  .option('--input <file>', 'run the targets on this file alone, without the fuzzer, and show their processor time')
  .action(async (names: string[], { seconds, input }: { seconds: number; input?: string }) => {
    const rows: Record<string, object> = {};
    for (const name of names.length > 0 ? names : targetNames) {
      console.error(`${name} …`);
      const target = await loadTarget(name);
      rows[name] = await (input ? replay(target, readFileSync(input)) : search(name, target, seconds));
    }
    console.table(rows);
  })
  .parseAsync();
