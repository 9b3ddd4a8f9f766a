export interface Figure {
  work: string;
  unit: string;
  /** Less is better, except for a rate. */
  codesk: number;
  peer?: { name: string; value: number };
  /** A bound in the figure's own unit, or how many times less than the peer's it should be. */
  target?: { atMost: number } | { atLeast: number } | { timesLess: number };
}

export function median(values: number[]): number {
  return values.toSorted((first, second) => first - second)[Math.floor(values.length / 2)] ?? Number.NaN;
}

const rounded = (value: number) => Number(value.toPrecision(3)).toLocaleString('en');

function verdict({ codesk, unit, peer, target }: Figure): string {
  if (!target) {
    return '';
  }
  if ('atMost' in target) {
    return `at most ${rounded(target.atMost)} ${unit}: ${codesk <= target.atMost ? 'met' : 'MISSED'}`;
  }
  if ('atLeast' in target) {
    return `at least ${rounded(target.atLeast)} ${unit}: ${codesk >= target.atLeast ? 'met' : 'MISSED'}`;
  }

  const wanted = target.timesLess >= 2 ? `${target.timesLess}× less` : `at most ${rounded(1 / target.timesLess)}× that`;
  return `${wanted}: ${peer && codesk * target.timesLess <= peer.value ? 'met' : 'MISSED'}`;
}

export function printFigures(figures: Figure[]): void {
  console.log('| Work | Codesk | Peer | Peer ÷ Codesk | Target |\n| --- | --- | --- | --- | --- |');
  for (const figure of figures) {
    const { work, unit, codesk, peer } = figure;
    const peers = peer ? `${rounded(peer.value)} ${unit} (${peer.name})` : '';
    const ratio = peer && codesk > 0 ? `${rounded(peer.value / codesk)}×` : '';
    console.log(`| ${[work, `${rounded(codesk)} ${unit}`, peers, ratio, verdict(figure)].join(' | ')} |`);
  }
}
