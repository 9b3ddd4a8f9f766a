/** A worker's answer, as JSON, to any call: its schema, and the redaction that the host then does on it. */
import assert from 'node:assert/strict';
import { excerptOf, redactFields } from '../../src/host/redaction/excerpt.ts';
import { redactOutput } from '../../src/host/redaction/output.ts';
import { redactCommand } from '../../src/host/redaction/redact.ts';
import { DEFAULT_LOG_LINES, MAX_OUTPUT_BYTES } from '../../src/protocol/limits.ts';
import { workerContract } from '../../src/protocol/worker-contract.ts';
import { jsonIn, stretched, type Target, texts } from '../target.ts';

const { calls } = workerContract;
const DONE = { ok: true, delivered: true };
const PROCESS = { pid: 2, parent: 1, user: 'al', name: 'curl', state: 'S', cpu_percent: 0, memory_mb: 1, cut: false };
const LOG = 'password = "hunter2"\nhttps://al:hunter2@db/x?token=abc\nAuthorization: Bearer abc.def\n';
const KEY = '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----';

export const target: Target = {
  covers: ['host/redaction/'],
  seeds: texts(
    ...[
      { ...DONE, exit_code: 0, stdout: `${LOG}[… 9 bytes left out …]\nmysql -u al -phunter2`, stderr: KEY },
      { ...DONE, stdout: 'secret: …a b…' },
      { ...DONE, windows: [{ ref: 'e1', title: 'A', active: true, box: [0, 0, 9, 9] }], results: [DONE] },
      { text: `${LOG}<password>hunter2</password> {"api_key": "abc"}`, truncated: true, from: 'journal', unread: [] },
      { processes: [{ ...PROCESS, argv: ['curl', '-u', 'al:hunter2', '--token=abc'] }], total: 1, unread: ['a'] },
      { entries: [{ name: 'a', type: 'file', size: 1, modified: '' }], total: 1 },
    ].map((answer) => JSON.stringify(answer)),
  ),

  run(input) {
    const answer = jsonIn(input);
    const taken = Object.values(calls).filter(({ output }) => {
      const { success, data } = output.safeParse(answer);
      assert(!success || output.safeParse(JSON.parse(JSON.stringify(data))).success, 'the hub would refuse it');
      return success && Object.keys(data).length > 0;
    });

    const result = calls.exec.output.safeParse(answer).data;
    if (result) {
      const redacted = redactOutput({ ...result, stdout: stretched(result.stdout ?? '', MAX_OUTPUT_BYTES) });
      assert.equal(redacted.delivered, result.delivered);
      assert((redacted.stdout?.length ?? 0) <= 2 * MAX_OUTPUT_BYTES, 'redaction made the output too long');
    }
    const log = calls.terminalText.output.safeParse(answer).data;
    assert(!log || excerptOf(log, DEFAULT_LOG_LINES).lines.length <= DEFAULT_LOG_LINES);
    for (const { argv, ...facts } of calls.processes.output.safeParse(answer).data?.processes ?? []) {
      redactCommand(argv);
      assert.deepEqual(Object.keys(redactFields(facts)), Object.keys(facts));
    }
    return taken.length > 0;
  },
};
