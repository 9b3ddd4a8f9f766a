/** The encoders that a worker knows, and how each is made to give one frame for each picture, at once. */
import { VIDEO_KEY_INTERVAL } from '../../protocol/limits.ts';
import type { VideoCodec } from '../../protocol/media.ts';

export type Options = Record<string, string | number>;

export interface Recipe {
  codec: VideoCodec;
  /** FFmpeg's name for it. */
  name: string;
  /** How it reaches its hardware, if it has any. */
  device?: 'nvenc' | 'vaapi' | 'qsv';
  options: Options;
  /** What is set while a still picture is sharpened. `options` has a value for each of these. */
  sharp?: Options;
  /** The quantizer at which a picture is sharp. Not for x264, which reports the one it planned, whatever it then used. */
  fine?: number;
  /** Whether it follows a new bitrate without being opened again. */
  isLive: boolean;
  /** The share of the bitrate that it aims for. All of it is a constant bitrate, and with none it aims for a quality. */
  aim: number;
}

/** Finer than this costs many bytes and shows nothing more: on H.264's scale to 51, and on the others' to 63. */
const FINE_QP = 20;
const FINE_INDEX = 10;

export const X264_OPTIONS: Options = {
  preset: 'ultrafast',
  tune: 'zerolatency',
  crf: 27,
  qmin: FINE_QP,
  'forced-idr': 1,
};

/** With the least distance between key frames at the most, a change of scene brings none. */
const VPX: Options = {
  deadline: 'realtime',
  'lag-in-frames': 0,
  qmin: FINE_INDEX,
  qmax: 60,
  'max-intra-rate': 300,
  keyint_min: VIDEO_KEY_INTERVAL,
};
const NVENC: Options = { preset: 'p2', tune: 'ull', rc: 'vbr', zerolatency: 1, delay: 0, 'forced-idr': 1 };
const VAAPI: Options = { async_depth: 1 };
const QSV: Options = { preset: 'veryfast', async_depth: 1, forced_idr: 1 };

function hardware(codec: VideoCodec, device: NonNullable<Recipe['device']>, options: Options): Recipe {
  return { codec, name: `${codec}_${device}`, device, options, isLive: device === 'nvenc', aim: 0.75 };
}

/** The best first. H.264 keeps to Constrained Baseline, which every browser takes. */
export const RECIPES: Recipe[] = [
  hardware('h264', 'nvenc', { ...NVENC, profile: 'baseline' }),
  hardware('h264', 'vaapi', { ...VAAPI, profile: 'constrained_baseline' }),
  hardware('h264', 'qsv', { ...QSV, profile: 'baseline' }),
  { codec: 'h264', name: 'libx264', options: X264_OPTIONS, sharp: { crf: 10 }, isLive: true, aim: 0 },

  hardware('vp8', 'vaapi', VAAPI),
  {
    codec: 'vp8',
    name: 'libvpx',
    options: { ...VPX, 'cpu-used': -12, 'screen-content-mode': 1 },
    fine: FINE_INDEX,
    isLive: false,
    aim: 1,
  },

  hardware('vp9', 'vaapi', VAAPI),
  hardware('vp9', 'qsv', QSV),
  {
    codec: 'vp9',
    name: 'libvpx-vp9',
    options: { ...VPX, 'cpu-used': 8, 'tune-content': 'screen', 'row-mt': 1, 'tile-columns': 2 },
    fine: FINE_INDEX,
    isLive: false,
    aim: 1,
  },

  hardware('av1', 'nvenc', NVENC),
  hardware('av1', 'vaapi', VAAPI),
  hardware('av1', 'qsv', QSV),
  {
    codec: 'av1',
    name: 'libsvtav1',
    // Its modes for real time and for screens pass over whatever has not changed, and so would never sharpen.
    options: {
      preset: 10,
      qmin: FINE_INDEX,
      'svtav1-params': 'pred-struct=1:rc=2:scm=0:lp=1:buf-initial-sz=100:buf-optimal-sz=100',
    },
    fine: FINE_INDEX,
    isLive: false,
    aim: 1,
  },
];
