import { existsSync } from 'node:fs';

/** Debian's packages that the benchmarks need beyond Codesk's own, each with a file that it installs. */
const packages = {
  chromium: '/usr/bin/chromium',
  'gtk-3-examples': '/usr/bin/gtk3-widget-factory',
  'python3-pyatspi': '/usr/lib/python3/dist-packages/pyatspi',
  scrot: '/usr/bin/scrot',
  'tigervnc-standalone-server': '/usr/bin/Xtigervnc',
  xdotool: '/usr/bin/xdotool',
};

export type Package = keyof typeof packages;

export function missingPackages(needed: Package[]): Package[] {
  return [...new Set(needed)].filter((name) => !existsSync(packages[name]));
}
