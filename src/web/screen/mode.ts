import { type PictureMode, pictureModeSchema } from '../../protocol/picture.ts';

/** From `?mode=`. Any other word means Auto. */
export function modeOf(query: URLSearchParams): PictureMode {
  return pictureModeSchema.catch('auto').parse(query.get('mode')?.trim().toLowerCase());
}
