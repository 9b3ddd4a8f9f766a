/**
 * Every page, dialog and state of the console, and the way there. A new one needs a row here. Confirmations are one component,
 * and two stand for the rest.
 */
import type { Page } from 'puppeteer-core';
import { newId } from '../../src/protocol/ids.ts';
import { HEARTBEAT_MS } from '../../src/protocol/limits.ts';
import type { Device } from './browsers.ts';
import type { Hubs } from './hubs.ts';
import { type Control, fill, usable } from './keyboard.ts';

export interface Stage {
  page: Page;
  hubs: Hubs;
  /** Undoes something once the scene is over. */
  atEnd: (end: () => unknown) => void;
}

type Deed = (stage: Stage) => Promise<unknown>;

export interface Scene {
  /** Braces name something that the hubs made. */
  at: `/${string}`;
  /** Done before the page opens. */
  given?: Deed;
  /** Controls to press, and other things to do. */
  steps?: (Control | Deed)[];
  /** Text that is there once it has arrived. */
  shows: string;
  /** The hub's owner, unless it names another. */
  as?: 'ada' | 'stranger';
  hub?: 'bare';
  only?: Device;
  /** What becomes of the page's requests for its content, or of all its requests. */
  requests?: 'held' | 'failed' | 'all failed';
  /** The console is loaded anew for it, and after it. */
  afresh?: true;
  /** Of the hub's answer to its address, unless that is 200. */
  status?: number;
}

let names = 0;
const newName = () => `name-${++names}`;

function typing(label: string, text: (hubs: Hubs) => string): Deed {
  return ({ page, hubs }) => fill(page, label, text(hubs));
}

/** A button that grants something is off for its first moment. */
function ready(name: string): Deed {
  return ({ page }) => usable(page, `button ${name}`);
}

async function askApproval({ hubs, atEnd }: Stage) {
  atEnd(await hubs.askApproval());
}

async function askForPerson({ hubs: { used }, atEnd }: Stage) {
  const agent = await used.newAgent(newName());
  const asking = agent.act({ action: 'handover', reason: 'Please enter your password for Invoices.' });
  atEnd(async () => {
    const { takeover, handovers } = await used.owner.machine('desk');
    await used.owner.control(
      'desk',
      takeover ? { action: 'give_back' } : { action: 'decline', handover: handovers[0].id },
    );
    await asking;
  });
}

async function letAdaControl({ hubs: { ada }, atEnd }: Stage) {
  const viewer = newId('vie');
  let request = ada.client.control('desk', { action: 'claim', viewer });
  await request;
  const beating = setInterval(() => {
    request = ada.client.control('desk', { action: 'heartbeat', viewer });
  }, HEARTBEAT_MS);
  atEnd(async () => {
    clearInterval(beating);
    await request;
    await ada.client.control('desk', { action: 'give_back' });
  });
}

async function pauseFiles({ hubs: { used }, atEnd }: Stage) {
  await used.owner.changeMachine('laptop', { paused: { files: true } });
  atEnd(() => used.owner.changeMachine('laptop', { paused: { files: false } }));
}

async function stopHub({ page, hubs, atEnd }: Stage) {
  await usable(page, 'button Link a computer');
  atEnd(await hubs.stopBare());
}

const DESK = '/machines/desk';
const LAPTOP = '/machines/laptop';
const CONVERSATION = '/conversations/{conversation}';
const EMBED = '/embed/{embed}#{embedToken}';
const nameAda = typing('Name', () => 'ada');

export const SCENES: Record<string, Scene> = {
  'a used sign-in link': { at: '/login#used', as: 'stranger', shows: 'has been used' },
  'a wrong password': {
    at: '/runs',
    as: 'stranger',
    steps: [nameAda, typing('Password', newName), 'button Sign in'],
    shows: 'wrong',
  },
  'an invitation': { at: '/invitation#{invitation}', as: 'stranger', shows: 'New password' },
  'a used invitation': { at: '/invitation#used', as: 'stranger', shows: 'withdrawn or expired' },
  'a failed single sign-on': { at: '/login/oidc', as: 'stranger', shows: 'This sign-in is over' },
  'a view-only link': { at: '/watch#{watch}', as: 'stranger', shows: 'View only' },
  'an ended view-only link': { at: '/watch#ended', as: 'stranger', shows: 'This link does not work' },
  'an embed link': { at: EMBED, as: 'stranger', shows: 'Take control' },
  'an ended embed link': { at: '/embed/{embed}#ended', as: 'stranger', shows: 'This link does not work' },
  'a paused view-only link': { at: '/watch#{watch}', as: 'stranger', given: letAdaControl, shows: 'Paused' },
  'a paused embed link': { at: EMBED, as: 'stranger', given: letAdaControl, shows: 'Paused' },

  machines: { at: '/', shows: 'laptop' },
  'the address of all machines': { at: '/machines', shows: 'laptop' },
  'more sections': { at: '/', only: 'phone', steps: ['button More sections'], shows: 'Audit' },
  'the theme menu': { at: '/', steps: ['button Theme'], shows: 'System' },
  'the account menu': { at: '/', steps: ['button Account'], shows: 'Sign out' },
  'a new sandbox': { at: '/', steps: ['button New sandbox'], shows: 'Outside network' },
  'linking a computer': { at: '/', steps: ['button Link a computer'], shows: 'On that computer' },
  'a screen': { at: `${DESK}?tab=screen`, shows: 'Take control' },
  "an agent's request": { at: DESK, given: askForPerson, shows: 'Please enter your password' },
  'a takeover': { at: DESK, given: askForPerson, steps: ['button Take control'], shows: 'You have control' },
  'the keys menu': {
    at: DESK,
    given: askForPerson,
    steps: ['button Take control', 'button Keys'],
    shows: 'Send my clipboard',
  },
  "another person's takeover": { at: DESK, given: letAdaControl, shows: 'Ask for control' },
  statistics: { at: DESK, steps: ['button View', 'menuitem Show statistics'], shows: 'Round trip' },
  'the view menu': { at: DESK, steps: ['button View'], shows: 'Show statistics' },
  'the clipboard menu': { at: DESK, steps: ['button Clipboard'], shows: 'Both ways' },
  'sharing a screen': { at: DESK, steps: ['button Share', 'button Create link'], shows: 'shown this once' },
  'stopping a machine': { at: DESK, steps: ['button Stop'], shows: 'unsaved work' },
  'the chat beside a screen': { at: DESK, steps: ['tab Chat'], shows: 'What should be done?' },
  'a diagnosis beside a screen': { at: DESK, steps: ['tab Diagnose'], shows: 'What is wrong?' },
  'a terminal': { at: `${DESK}?tab=terminal`, shows: 'Connected.' },
  "a sandbox's access": { at: `${DESK}?tab=access`, shows: 'ada' },
  'a stopped machine': { at: '/machines/staging-checkout-regression-tests', shows: 'This machine is stopped' },
  'no screen': { at: `${LAPTOP}?tab=screen`, shows: 'has no screen' },
  'a machine that waits for approval': { at: LAPTOP, given: askApproval, shows: 'Quarterly report' },
  files: { at: `${LAPTOP}?tab=files`, shows: 'Quarterly report' },
  'an empty folder': { at: `${LAPTOP}?tab=files`, steps: ['link Documents'], shows: 'This folder is empty' },
  'paused files': { at: `${LAPTOP}?tab=files`, given: pauseFiles, shows: 'Paused in the console' },
  edits: { at: `${LAPTOP}?tab=edits`, shows: 'plan.md' },
  'an edit': { at: `${LAPTOP}?tab=edits`, steps: ['link plan.md'], shows: 'Call the bank' },
  "a computer's access": { at: `${LAPTOP}?tab=access`, shows: 'ada' },
  'letting a colleague help': {
    at: `${LAPTOP}?tab=access`,
    steps: ['button Let a colleague help'],
    shows: 'Give access',
  },

  'a new conversation': { at: '/conversations', shows: 'What should be done?' },
  'a conversation': { at: CONVERSATION, shows: 'Disk use' },
  "a call's result": { at: CONVERSATION, steps: ['button Done'], shows: 'What the model got' },
  'a kept picture': { at: CONVERSATION, steps: ['button Enlarge the picture'], shows: 'As it is kept' },
  'the attach menu': { at: CONVERSATION, steps: ['button Attach'], shows: 'For one message' },
  'attaching a file': { at: CONVERSATION, steps: ['button Attach', 'menuitem File or folder'], shows: 'numbers.txt' },
  'attaching a window': { at: CONVERSATION, steps: ['button Attach', 'menuitem Window'], shows: 'Attach a window' },
  schedules: { at: '/schedules', shows: 'Pay the unpaid invoices' },
  'a new schedule': { at: '/schedules', steps: ['button New schedule'], shows: 'Time zone' },
  'the model': { at: '/model', shows: 'SearXNG address' },

  approvals: { at: '/approvals', given: askApproval, steps: [ready('Approve')], shows: 'uptime' },
  'an approval': { at: '/approvals/{approval}', given: askApproval, steps: [ready('Approve')], shows: '-mtime' },
  runs: { at: '/runs', shows: 'builder' },
  'a run': { at: '/runs/{run}', shows: 'Open xterm' },
  shares: { at: '/shares', shows: 'numbers.txt' },
  'a shared picture': { at: '/shares/{picture}', shows: 'after the greeting' },
  'a shared file': { at: '/shares/{file}', shows: '59' },
  'a share without a preview': { at: '/shares/{archive}', shows: 'No preview' },
  agents: { at: '/agents', shows: 'researcher' },
  'a new token': { at: '/agents', steps: ['button New token'], shows: 'May make sandboxes' },
  'a token that was made': {
    at: '/agents',
    steps: ['button New token', typing("Agent's name", newName), 'button Create token'],
    shows: 'Bearer token',
  },
  'a new secret': { at: '/agents', steps: ['button New secret'], shows: 'Also into fields' },
  'connecting a client': { at: '/authorize?{authorization}', steps: [ready('Allow')], shows: 'Read-only' },
  people: { at: '/people', shows: 'grace' },
  'inviting a person': { at: '/people', steps: ['button Invite'], shows: 'Create link' },
  'an invitation that was made': {
    at: '/people',
    steps: ['button Invite', typing('Name', newName), 'button Create link'],
    shows: 'Invitation link',
  },
  "resetting a person's sign-in": { at: '/people', steps: ['button Reset'], shows: 'a new way to sign in' },
  'removing a person': { at: '/people', steps: ['button Remove'], shows: 'cannot be undone' },
  'the audit': { at: '/audit', shows: 'builder' },
  'exporting the audit': { at: '/audit', steps: ['button Export'], shows: 'JSON lines' },
  'the account': { at: '/account', shows: 'Test' },
  'a new webhook': { at: '/account', steps: ['button New webhook'], shows: 'Add webhook' },
  "a webhook's secret": {
    at: '/account',
    steps: ['button New webhook', typing('Address', ({ used }) => `${used.url}/hooks`), 'button Add webhook'],
    shows: 'Signing secret',
  },
  'a command-line token': { at: '/account', steps: ['button Command-line token'], shows: 'In a shell' },

  'an unknown machine': { at: '/machines/unknown', shows: 'No machine named' },
  'an unknown approval': { at: `/approvals/${newId('apr')}`, shows: 'Try again' },
  'an unknown conversation': { at: `/conversations/${newId('con')}`, shows: 'No such conversation' },
  'an unknown run': { at: `/runs/${newId('run')}`, shows: 'This run cannot be shown' },
  'an unknown share': { at: `/shares/${newId('sha')}`, shows: 'No such share' },
  'an unknown client': { at: '/authorize?client_id=unknown', shows: 'Try again' },
  'an unknown page': { at: '/no/such/page', afresh: true, status: 404, shows: 'No such page' },

  'agents on their way': { at: '/agents', requests: 'held', shows: 'Loading' },
  'a run on its way': { at: '/runs/{run}', requests: 'held', shows: 'Loading' },
  'files on their way': { at: `${LAPTOP}?tab=files`, requests: 'held', shows: 'Loading' },
  'agents that failed to load': { at: '/agents', requests: 'failed', shows: 'Try again' },
  'a conversation that failed to load': { at: CONVERSATION, requests: 'failed', shows: 'Trying again' },
  'a run that failed to load': { at: '/runs/{run}', requests: 'failed', shows: 'Try again' },
  'an audit that failed to load': { at: '/audit', requests: 'failed', shows: 'Try again' },

  'signing in': { at: '/', as: 'stranger', shows: 'Sign in to Codesk' },
  'signing in by password': {
    at: '/',
    as: 'stranger',
    steps: [nameAda, typing('Password', ({ ada }) => ada.password), 'button Sign in'],
    shows: 'laptop',
  },
  "a member's screen": { at: DESK, as: 'ada', shows: 'Take control' },
  "a member's agents": { at: '/agents', as: 'ada', shows: 'researcher' },
  "a member's people": { at: '/people', as: 'ada', shows: 'ada' },
  "a member's model": { at: '/model', as: 'ada', shows: 'Model' },

  'no machines': { hub: 'bare', at: '/', shows: 'No machines' },
  'no model for the assistant': { hub: 'bare', at: '/conversations', shows: 'Set a model' },
  'no model': { hub: 'bare', at: '/model', shows: 'Provider' },
  'no schedules': { hub: 'bare', at: '/schedules', shows: 'No schedules' },
  'no approvals': { hub: 'bare', at: '/approvals', shows: 'Every command is asked for' },
  'no runs': { hub: 'bare', at: '/runs', shows: 'No runs' },
  'no shares': { hub: 'bare', at: '/shares', shows: 'Nothing shared yet' },
  'no agents': { hub: 'bare', at: '/agents', shows: 'No secrets yet' },
  'no audit entries': { hub: 'bare', at: '/audit?text=nothing', shows: 'No entries' },
  'a hub that is unreachable': { hub: 'bare', at: '/', afresh: true, requests: 'all failed', shows: 'keeps trying' },
  'a hub that has stopped': { hub: 'bare', at: '/', afresh: true, steps: [stopHub], shows: 'may be out of date' },
};
