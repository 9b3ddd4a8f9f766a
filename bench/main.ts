/** `npm run bench [NAME...]`: each figure beside its target, and beside a peer measured in the same run. */
import { cpus } from 'node:os';
import { printFigures } from './figures.ts';
import { footprint } from './footprint.ts';

const benchmarks = { footprint };

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const unknown = names.filter((name) => !Object.hasOwn(benchmarks, name));
if (unknown.length > 0) {
  console.error(`No benchmark is named ${unknown.join(' or ')}. There are: ${Object.keys(benchmarks).join(', ')}.`);
  process.exit(2);
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}`);
for (const name of names) {
  console.log(`\n## ${name}\n`);
  printFigures(await benchmarks[name]());
}
