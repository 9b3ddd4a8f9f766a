/** What a viewer's list of encodings asks of the server. */
import { QUALITY_LEVEL } from '../protocol/picture.ts';
import { ENCODING } from './wire.ts';

const PIXEL_ENCODINGS: number[] = [ENCODING.tight, ENCODING.zrle, ENCODING.raw];
const CURSOR_ENCODINGS: number[] = [ENCODING.alphaCursor, ENCODING.cursor];
const QUALITY_LEVELS = 10;

export interface Offer {
  /** The viewer's favourite among ours. Every viewer understands Raw. */
  encoding: number;
  cursorEncoding: number | undefined;
  /** From 0 to 9. Without one, a viewer gets no JPEG. */
  qualityLevel: number | undefined;
  mode: 'quality' | 'speed' | 'auto';
  has(name: keyof typeof ENCODING): boolean;
}

export function readOffer(encodings: number[]): Offer {
  const has = (name: keyof typeof ENCODING): boolean => encodings.includes(ENCODING[name]);
  const level = encodings.find(isQualityLevel);
  const qualityLevel = level === undefined ? undefined : level - ENCODING.qualityLevel;
  const wanted = (qualityLevel ?? QUALITY_LEVELS) <= QUALITY_LEVEL.speed ? 'speed' : has('auto') ? 'auto' : 'quality';

  return {
    encoding: encodings.find((each) => PIXEL_ENCODINGS.includes(each)) ?? ENCODING.raw,
    cursorEncoding: CURSOR_ENCODINGS.find((each) => encodings.includes(each)),
    qualityLevel,
    mode: has('desktopSize') ? wanted : 'quality',
    has,
  };
}

/** Whether a viewer may ask for this. The host adds the other two, by the lease and the machine's policy. */
export function mayOffer(encoding: number): boolean {
  const isKnown = isQualityLevel(encoding) || Object.values<number>(ENCODING).includes(encoding);
  return isKnown && encoding !== ENCODING.inControl && encoding !== ENCODING.extendedClipboard;
}

function isQualityLevel(encoding: number): boolean {
  return encoding >= ENCODING.qualityLevel && encoding < ENCODING.qualityLevel + QUALITY_LEVELS;
}
