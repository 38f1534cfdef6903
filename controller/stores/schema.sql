-- One pair's store, in format 1. This runs as the store's owner, in its schema.
-- DatabaseLease.java calls the functions, and no instance can change `store` in any other way.

CREATE TABLE store (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    format integer NOT NULL,
    store_id text NOT NULL,
    -- The lease. The term rises with each takeover, so it is 0 until the store has been used.
    term bigint NOT NULL DEFAULT 0,
    holder name,
    holder_pid integer,
    holder_connected_at timestamptz,
    expires_at timestamptz NOT NULL DEFAULT '-infinity'
);

-- The next two have the columns that ActiveMQ's statements name. A queue's table turns over all
-- the time, so it is vacuumed by the count of dead rows and not by their share.
CREATE TABLE activemq_msgs (
    id bigint PRIMARY KEY,
    container text COLLATE "C" NOT NULL,
    msgid_prod text COLLATE "C",
    msgid_seq bigint,
    expiration bigint,
    priority bigint,
    xid text,
    msg bytea
) WITH (autovacuum_vacuum_scale_factor = 0.01, toast.autovacuum_vacuum_scale_factor = 0.01);
CREATE INDEX ON activemq_msgs (container, id);
CREATE INDEX ON activemq_msgs (msgid_prod, msgid_seq);
CREATE INDEX ON activemq_msgs (id) WHERE xid IS NOT NULL;

CREATE TABLE activemq_acks (
    container text COLLATE "C" NOT NULL,
    client_id text COLLATE "C" NOT NULL,
    sub_name text COLLATE "C" NOT NULL,
    priority bigint NOT NULL DEFAULT 5,
    sub_dest text,
    selector text,
    last_acked_id bigint,
    xid text,
    number bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    PRIMARY KEY (container, client_id, sub_name, priority)
);

-- What each durable subscription has yet to acknowledge. DatabaseTopics.java says why.
CREATE TABLE pending (
    subscription bigint REFERENCES activemq_acks (number) ON DELETE CASCADE,
    id bigint REFERENCES activemq_msgs ON DELETE CASCADE ON UPDATE CASCADE,
    xid text,
    PRIMARY KEY (subscription, id)
) WITH (autovacuum_vacuum_scale_factor = 0.01);
CREATE INDEX ON pending (id);
CREATE INDEX ON pending (subscription) WHERE xid IS NOT NULL;

-- A subscription has a row for each priority or only one, and that of priority 0 stands for it.
-- The row locks make these skip what is being deleted, where the foreign key would fail.
CREATE FUNCTION owe_to_subscribers() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pending (subscription, id)
    SELECT number, NEW.id FROM activemq_acks WHERE container = NEW.container AND priority = 0
    FOR KEY SHARE;
    RETURN NULL;
END $$;
CREATE TRIGGER published AFTER INSERT ON activemq_msgs FOR EACH ROW
WHEN (NEW.container LIKE 'topic://%') EXECUTE FUNCTION owe_to_subscribers();

CREATE FUNCTION owe_earlier_messages() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO pending (subscription, id)
    SELECT NEW.number, id FROM activemq_msgs
    WHERE container = NEW.container AND id > NEW.last_acked_id
    FOR KEY SHARE;
    RETURN NULL;
END $$;
CREATE TRIGGER subscribed AFTER INSERT ON activemq_acks FOR EACH ROW
WHEN (NEW.priority = 0) EXECUTE FUNCTION owe_earlier_messages();

CREATE TABLE queues (name text COLLATE "C" PRIMARY KEY);

CREATE TABLE jobs (
    number bigint GENERATED ALWAYS AS IDENTITY,
    id text COLLATE "C" PRIMARY KEY,
    due bigint NOT NULL, -- times are in milliseconds
    began bigint NOT NULL,
    cron text NOT NULL,
    delay bigint NOT NULL,
    period bigint NOT NULL,
    repeats integer NOT NULL,
    payload bytea NOT NULL
);
CREATE INDEX ON jobs (due, number);

-- The owner belongs to each instance's role, which lets it see and end their sessions.
CREATE VIEW members AS
    SELECT instance.oid, instance.rolname AS role
    FROM pg_auth_members
    JOIN pg_roles AS instance ON instance.oid = roleid
    JOIN pg_roles AS owner ON owner.oid = member
    WHERE owner.rolname = current_user;

-- Returns the new term, or null while the lease is held. It is free once it has run out or its
-- holder's session has ended. Only the holder's role has any right to the messages.
CREATE FUNCTION take_lease(duration interval) RETURNS bigint
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
DECLARE
    seen store;
    other name;
    tables constant text := 'activemq_msgs, activemq_acks, pending, queues, jobs';
BEGIN
    SELECT * INTO STRICT seen FROM store;
    IF seen.expires_at > clock_timestamp() AND EXISTS (
        SELECT FROM pg_stat_get_activity(seen.holder_pid)
        WHERE backend_start = seen.holder_connected_at
    ) THEN
        RETURN NULL;
    END IF;
    UPDATE store SET
        term = term + 1,
        holder = session_user,
        holder_pid = pg_backend_pid(),
        holder_connected_at = (SELECT backend_start FROM pg_stat_get_activity(pg_backend_pid())),
        expires_at = clock_timestamp() + duration
    WHERE term = seen.term AND expires_at = seen.expires_at;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    FOR other IN SELECT role FROM members WHERE role <> session_user LOOP
        EXECUTE format('REVOKE ALL ON %s FROM %I', tables, other);
    END LOOP;
    EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO %I', tables, session_user);
    RETURN seen.term + 1;
END $$;

-- Every session that will touch messages calls this first, which also shuts out an earlier
-- process of the holder's own instance.
CREATE FUNCTION require_term(mine bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM store WHERE term = mine AND holder = session_user) THEN
        RAISE 'the other instance has taken the lease' USING ERRCODE = 'lock_not_available';
    END IF;
END $$;

-- Ends the roles' sessions but the caller's, and returns once each has committed or rolled back.
CREATE FUNCTION end_sessions(roles name[]) RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
DECLARE
    ending integer[];
BEGIN
    PERFORM pg_stat_clear_snapshot();
    ending := ARRAY(
        SELECT pid FROM pg_stat_activity WHERE usename = ANY (roles) AND pid <> pg_backend_pid()
    );
    PERFORM pg_terminate_backend(pid) FROM unnest(ending) AS pid;
    LOOP
        PERFORM pg_stat_clear_snapshot();
        EXIT WHEN NOT EXISTS (
            SELECT FROM pg_stat_activity WHERE pid = ANY (ending) AND usename = ANY (roles)
        );
        PERFORM pg_sleep(0.005);
    END LOOP;
END $$;

-- Called after take_lease has committed. A session that passed require_term before then is ended
-- here, and none can pass it later, so nothing of an earlier term can commit once this returns.
CREATE FUNCTION fence(mine bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    PERFORM require_term(mine);
    PERFORM end_sessions(ARRAY(SELECT role FROM members));
    PERFORM pg_try_advisory_lock(hashtextextended(current_schema, 0));
END $$;

-- Returns as soon as the holder's session ends, or after 100 ms. The lock decides nothing.
CREATE FUNCTION await_holder() RETURNS void
LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '100ms' AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(hashtextextended(current_schema, 0));
EXCEPTION WHEN lock_not_available THEN
    RETURN;
END $$;

CREATE FUNCTION renew_lease(mine bigint, duration interval) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $$
BEGIN
    -- A slow disk must not cost the lease. A crash that loses this also ends the session.
    SET LOCAL synchronous_commit = off;
    UPDATE store SET expires_at = clock_timestamp() + duration
    WHERE term = mine AND holder = session_user;
    RETURN FOUND;
END $$;

REVOKE ALL ON FUNCTION take_lease, require_term, end_sessions, fence, renew_lease FROM PUBLIC;
