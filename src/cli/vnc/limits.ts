/** Bounds of the VNC bridge, each with its reason. */

/** A viewer asks for the password after it has connected, so this covers a person finding and typing it. */
export const VNC_HANDSHAKE_MS = 2 * 60 * 1000;
/** A VNC password has only eight characters, so all connections together get one wrong guess in this time. */
export const WRONG_PASSWORD_PAUSE_MS = 1000;
/** Room for every viewer that a machine admits, and as many that are still signing in. */
export const MAX_VNC_CONNECTIONS = 64;
/** Once one side has left, its last bytes have this long to reach the other. */
export const VNC_LINGER_MS = 1000;
