/** The hub's one database. */
import { Kysely, Migrator, SqliteAdapter, SqliteDialect } from 'kysely';
import Database from 'libsql';
import { Failure, messageOf } from '../../protocol/failure.ts';
import { migrations } from './migrations.ts';
import type { Store, Tables } from './tables.ts';

/** SQLite can roll back changes to tables, though Kysely's stock adapter assumes not. So no migration is left half done. */
class Dialect extends SqliteDialect {
  override createAdapter(): SqliteAdapter {
    return new (class extends SqliteAdapter {
      override get supportsTransactionalDdl(): boolean {
        return true;
      }
    })();
  }
}

/** Opens the database at `path`, making it if need be, and brings its tables up to date. */
export async function openStore(path: string): Promise<Store> {
  const database = new Database(path);
  const store = new Kysely<Tables>({ dialect: new Dialect({ database }) });

  try {
    // A receipt must be on the disk before its action is sent, hence full synchronisation.
    database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON');

    const migrator = new Migrator({ db: store, provider: { getMigrations: async () => migrations } });
    const { error } = await migrator.migrateToLatest();
    if (error) {
      throw error;
    }
  } catch (cause) {
    database.close();
    const remedy = 'If a newer Codesk wrote it, use that version; otherwise restore it from a backup.';
    throw new Failure('unavailable', `Cannot open ${path}: ${messageOf(cause)}. ${remedy}`, { cause });
  }
  return store;
}
