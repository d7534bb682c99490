import { TRAITS_SQL } from "@/lib/features/history/traits";

/** A version 7 id for the `n`th row, which sorts by time as the console's own do. */
const idAt = (time: string, tag: string): string =>
  `(lpad(to_hex((extract(epoch FROM ${time}) * 1000)::bigint), 12, '0') || substr(md5('${tag}' || n), 1, 20))::uuid`;

const named = (name: string): string => `md5(${name})::uuid`;

/**
 * SQL that fills a console's database with actions of two events each, over 90 days, and with History's index of
 * them. A common value has a fixed share of the rows. A rare one has 60 rows, spread evenly, whatever the size.
 */
export function historyRows(events: number): string {
  const actions = events / 2;
  const rare = (offset: number): string => `n % ${Math.floor(actions / 60)} = ${offset}`;
  return `
    -- Triggers would queue each row to be indexed, and the indexes are quicker to build afterwards. Each is still
    -- queued to be sealed.
    SET session_replication_role = replica;
    SET maintenance_work_mem = '256MB';
    CREATE TEMP TABLE indexes AS SELECT indexname, indexdef FROM pg_indexes
      WHERE tablename IN ('Action', 'ActionIndex', 'EventIndex') AND indexname NOT LIKE '%pkey';
    DO $$ DECLARE name text; BEGIN
      FOR name IN SELECT indexname FROM indexes LOOP EXECUTE format('DROP INDEX %I', name); END LOOP;
    END $$;

    INSERT INTO "Agent" (id, name) SELECT ${named("name")}, name
      FROM unnest('{agent-0,agent-1,agent-2,agent-3,agent-rare}'::text[]) name;
    INSERT INTO "Person" (id, login, name, role) SELECT ${named("name")}, name, name, 'auditor'
      FROM unnest('{person-common,person-rare}'::text[]) name;

    CREATE TEMP TABLE made AS SELECT *, ${idAt("at", "a")} AS id, ${idAt("at", "e")} AS "endId",
      format('Run %s on folder%s with file%s', verb, n % 97, n) AS headline
    FROM (
      SELECT n, date_trunc('milliseconds', now() - interval '90 days' * (1 - n::float8 / ${actions})) AS at,
        ${named(`CASE WHEN ${rare(1)} THEN 'agent-rare' ELSE 'agent-' || n / 40 % 4 END`)} AS agent,
        CASE WHEN ${rare(2)} THEN 'rare_tool' WHEN n / 40 % 4 = 0 AND n % 3 = 0 THEN 'patch'
          WHEN n % 3 = 1 THEN 'read_file' ELSE 'terminal' END AS tool,
        CASE WHEN ${rare(3)} THEN 'undone' WHEN n % 23 = 0 THEN 'failed' ELSE 'settled' END AS state,
        CASE WHEN ${rare(4)} THEN 'model' WHEN ${rare(5)} OR n % 29 = 0 THEN 'person' ELSE 'rule' END AS decider,
        CASE WHEN ${rare(5)} THEN 'person-rare' ELSE 'person-common' END AS person,
        CASE WHEN ${rare(6)} THEN 'shred' WHEN n % 5 = 0 THEN 'git' ELSE 'make' END AS verb
      FROM generate_series(1, ${actions}) n
    ) chosen;

    INSERT INTO "Action" (id, kind, state, verdict, score, rule, headline, tool, "agentId", session, "policyVersion",
      digest, "looseDigest", subjects, "keepsResult", "createdAt", "endedAt", "deciderKind")
    SELECT id, 'tool_call', state::"State", (CASE decider WHEN 'person' THEN 'hold' ELSE 'allow' END)::"Verdict", 2,
      CASE decider WHEN 'rule' THEN 'low_score' WHEN 'model' THEN 'model_review' ELSE 'high_score' END,
      headline, tool, agent, 'session-' || n / 40, 1, md5(headline), md5(headline), '{}', false, at, at,
      decider::"DeciderKind" FROM made;
    INSERT INTO "Decision" ("actionId", "personId", approves, at)
      SELECT id, ${named("person")}, true, at FROM made WHERE decider = 'person';
    INSERT INTO "ActionIndex" ("actionId", words, rules, traits, "createdAt")
      SELECT id, string_to_array(lower(headline) || ' ' || tool, ' '), '{}', ${TRAITS_SQL}, "createdAt" FROM "Action" a;

    CREATE TEMP VIEW events AS SELECT e.*, made.id AS action, at, agent FROM made, LATERAL (VALUES (id, 'action.proposed'),
      ("endId", CASE state WHEN 'undone' THEN 'action.undone' ELSE 'action.settled' END)) e(id, type);
    INSERT INTO "AuditEvent" (id, at, type, "actionId", entry) SELECT id, at, type, action,
      format('{"v":1,"at":"%s","id":"%s","type":"%s","actor":{"kind":"agent","id":"%s"},"action":"%s"}',
        to_char(at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), id, type, agent, action) FROM events;
    INSERT INTO "EventIndex" ("eventId", at, type, "actorId") SELECT id, at, type, agent FROM events;

    DO $$ DECLARE definition text; BEGIN
      FOR definition IN SELECT indexdef FROM indexes LOOP EXECUTE definition; END LOOP;
    END $$;`;
}
