import { idSchema, newId } from '../../protocol/ids.ts';

const VIEWER_KEY = 'codesk.viewer';

/** This tab's name. A lease belongs to it, so it outlasts a reload. */
export const viewer: string = idSchema('vie').catch(newId('vie')).parse(sessionStorage.getItem(VIEWER_KEY));
sessionStorage.setItem(VIEWER_KEY, viewer);
