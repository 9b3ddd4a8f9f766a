/** LibreOffice, made fit for a sandbox: it opens on the document, and types what it is given. */
import type { SetupFiles } from '../places.ts';
import { findProgram } from '../programs.ts';

const SETTINGS: [path: string, name: string, value: boolean | string][] = [
  ['Office.Common/Misc', 'FirstRun', false],
  ['Office.Common/Misc', 'ShowTipOfTheDay', false],
  ['Office.Common/Misc', 'CrashReport', false],
  // The home folder is this machine's alone, and a lock left by a stop would ask who has the document open.
  ['Office.Common/Misc', 'UseLocking', false],
  ['Office.Recovery/RecoveryInfo', 'Enabled', false],
  // A version that is later than any other keeps the welcome and the release notes away.
  ['Setup/Product', 'ooSetupLastVersion', '999.0'],
  ['Setup/Office', 'ooSetupInstCompleted', true],
  ['Office.UI.Infobar/Enabled', 'Donate', false],
  ['Office.UI.Infobar/Enabled', 'GetInvolved', false],
  ['Office.UI.Infobar/Enabled', 'WhatsNew', false],
  // These would change what is typed: quotes, dashes, capitals, and the ends of words and of cells.
  ...[
    'UseReplacementTable',
    'TwoCapitalsAtStart',
    'CapitalAtStartSentence',
    'ChangeUnderlineWeight',
    'ChangeDash',
    'CorrectAccidentalCapsLock',
    'ReplaceSingleQuote',
    'ReplaceDoubleQuote',
  ].map((name): [string, string, boolean] => ['Office.Common/AutoCorrect', name, false]),
  ['Office.Writer/AutoFunction/Format/ByInput', 'Enable', false],
  ['Office.Writer/AutoFunction/Completion', 'Enable', false],
  ['Office.Calc/Input', 'AutoInput', false],
];

const items = SETTINGS.map(
  ([path, name, value]) =>
    `<item oor:path="/org.openoffice.${path}"><prop oor:name="${name}" oor:op="fuse"><value>${value}</value></prop></item>`,
);

const REGISTRY = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
${items.join('\n')}
</oor:items>
`;

export function officeFiles(root = '/'): SetupFiles {
  return findProgram('soffice', root) ? { 'home/.config/libreoffice/4/user/registrymodifications.xcu': REGISTRY } : {};
}
