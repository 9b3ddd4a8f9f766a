/** The part of noVNC's API that the console uses. The package has no types of its own. */
declare module '@novnc/novnc' {
  export default class RFB extends EventTarget {
    constructor(target: HTMLElement, url: string);

    background: string;
    scaleViewport: boolean;
    showDotCursor: boolean;
    viewOnly: boolean;

    disconnect(): void;
    focus(options?: FocusOptions): void;
    /** Without `down`, presses the key and releases it. */
    sendKey(keysym: number, code: string | null, down?: boolean): void;
  }
}
