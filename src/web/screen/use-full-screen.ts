import { useEffect, useState } from 'react';

declare global {
  interface Navigator {
    /** In Chromium alone. A lock gives the page Escape, Alt+Tab, Ctrl+W and the like while it fills the screen. */
    keyboard?: { lock(): Promise<void>; unlock(): void };
  }
}

/** The whole page goes full screen, so that its menus do too. Where a browser refuses, the picture still fills the window. */
export function useFullScreen(locksKeys: boolean): [isFull: boolean, setFull: (isFull: boolean) => void] {
  const [isFull, setFull] = useState(false);

  useEffect(() => {
    if (!isFull || !document.fullscreenEnabled) {
      return undefined;
    }

    const follow = (): void => setFull(document.fullscreenElement !== null);
    document.addEventListener('fullscreenchange', follow);
    document.documentElement.requestFullscreen().catch(console.warn);
    return () => {
      document.removeEventListener('fullscreenchange', follow);
      if (document.fullscreenElement) {
        void document.exitFullscreen();
      }
    };
  }, [isFull]);

  useEffect(() => {
    if (!isFull || !locksKeys) {
      return undefined;
    }

    navigator.keyboard?.lock().catch(console.warn);
    return () => navigator.keyboard?.unlock();
  }, [isFull, locksKeys]);

  return [isFull, setFull];
}
