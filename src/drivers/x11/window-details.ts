/** What the server and the window manager know of one window. */
import type { Rectangle, Size } from '../../protocol/geometry.ts';
import type { Window } from '../windows.ts';
import type { XConnection } from './connection.ts';
import { readAtoms, readNumbers, readText } from './properties.ts';

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;

/** Tooltips and the like pass by; they are neither windows nor menus. */
const kinds: Record<string, Window['kind'] | 'passing'> = {
  _NET_WM_WINDOW_TYPE_DIALOG: 'dialog',
  _NET_WM_WINDOW_TYPE_DOCK: 'furniture',
  _NET_WM_WINDOW_TYPE_DESKTOP: 'furniture',
  _NET_WM_WINDOW_TYPE_TOOLTIP: 'passing',
  _NET_WM_WINDOW_TYPE_DND: 'passing',
};

export interface Presence {
  isShown: boolean;
  /** Whether it bypasses the window manager, as menus do. */
  isUnmanaged: boolean;
}

export interface WindowDetails extends Pick<Window, 'title' | 'application' | 'pid' | 'content' | 'box' | 'modal'> {
  kind: Window['kind'] | 'passing';
  /** The X window that it is a dialog or a menu of. */
  owner: number | undefined;
}

export async function readPresence(x: XConnection, window: number): Promise<Presence> {
  const { klass, mapState, overrideRedirect } = await x.request<
    Record<'klass' | 'mapState' | 'overrideRedirect', number>
  >((done) => x.client.GetWindowAttributes(window, done));
  return { isShown: mapState === VIEWABLE && klass === INPUT_OUTPUT, isUnmanaged: overrideRedirect !== 0 };
}

export async function readDetails(x: XConnection, window: number): Promise<WindowDetails> {
  const [size, origin, title, oldTitle, classes, [pid], [owner], [type = ''], modal, shadow, borders] =
    await Promise.all([
      x.request<Size>((done) => x.client.GetGeometry(window, done)),
      x.request<{ destX: number; destY: number }>((done) => x.client.TranslateCoordinates(window, x.root, 0, 0, done)),
      readText(x, window, '_NET_WM_NAME'),
      readText(x, window, 'WM_NAME'),
      readText(x, window, 'WM_CLASS'),
      readNumbers(x, window, '_NET_WM_PID'),
      readNumbers(x, window, 'WM_TRANSIENT_FOR'),
      readAtoms(x, window, '_NET_WM_WINDOW_TYPE', Object.keys(kinds)),
      readAtoms(x, window, '_NET_WM_STATE', ['_NET_WM_STATE_MODAL']),
      readNumbers(x, window, '_GTK_FRAME_EXTENTS'),
      readNumbers(x, window, '_NET_FRAME_EXTENTS'),
    ]);

  const surface = { x: origin.destX, y: origin.destY, width: size.width, height: size.height };
  const content = grow(surface, shadow, -1);
  return {
    kind: kinds[type] ?? 'window',
    title: title || oldTitle,
    application: classes.split('\0')[1] ?? '',
    pid,
    owner,
    content,
    box: grow(content, borders, 1),
    modal: modal.length > 0,
  };
}

function grow(box: Rectangle, [left = 0, right = 0, top = 0, bottom = 0]: number[], sign: 1 | -1): Rectangle {
  return {
    x: box.x - sign * left,
    y: box.y - sign * top,
    width: box.width + sign * (left + right),
    height: box.height + sign * (top + bottom),
  };
}
