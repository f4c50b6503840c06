// Written by `./dev generate-typescript` from the server's OpenAPI document.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** new_item */
        new_item: {
            /** @description Text, or a JSON object whose values are searchable */
            content: string | {
                [key: string]: unknown;
            };
            /** @description Who it came from */
            source?: string | null;
            /** @description How far it can be believed */
            trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description When it happened: RFC 3339 or Unix seconds */
            time?: (string | number) | null;
            /** @description Hidden from every read after this time */
            expires_at?: (string | number) | null;
            /** @description How sure the writer is, from 0 to 1 */
            confidence?: number | null;
            /** @description Ids of the items that this was made from */
            derived_from?: string[] | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description Any JSON object; the filter where selects by it */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** @description Stays in the working tier and in prompts */
            pinned?: boolean | null;
            /** @description An embedding of your own */
            vector?: number[] | null;
            /** @description Your own name for a note, unique in its bank */
            external_id?: string | null;
        };
        /** append_request */
        append_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The items, stored as one transaction */
            items: components["schemas"]["new_item"][];
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** ids_reply */
        ids_reply: {
            /** @description Item ids */
            ids: string[];
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @description What was not stored, and why */
            warnings?: string[];
            /** @constant */
            ok: true;
        };
        /** imported_item */
        imported_item: {
            /** @description Text, or a JSON object whose values are searchable */
            content?: (string | {
                [key: string]: unknown;
            }) | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description How far it can be believed */
            trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description When it happened: RFC 3339 or Unix seconds */
            time?: (string | number) | null;
            /** @description Hidden from every read after this time */
            expires_at?: (string | number) | null;
            /** @description How sure the writer is, from 0 to 1 */
            confidence?: number | null;
            /** @description Ids of the items that this was made from */
            derived_from?: string[] | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description Any JSON object; the filter where selects by it */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** @description Stays in the working tier and in prompts */
            pinned?: boolean | null;
            /** @description An embedding of your own */
            vector?: number[] | null;
            /** @description Your own name for a note, unique in its bank */
            external_id?: string | null;
            /** @description An item's id */
            id?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Kept only when the store's owner imports */
            author?: string | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description What the fact is about */
            subject?: string | null;
            /** @description A fact's name */
            name?: string | null;
            /** @description The fact's value: any JSON but null */
            value?: unknown | null;
            /** @description When the value began to hold */
            valid_from?: (string | number) | null;
            /** @description Ids of related facts */
            links?: string[] | null;
            /** @description The provider's message format */
            format?: ("openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk") | null;
            /** @description A message's original JSON */
            message?: unknown | null;
            /** @description Whether a message is part of the system prompt */
            system_prompt?: boolean | null;
        };
        /** import_items_request */
        import_items_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The items, stored as one transaction */
            items: components["schemas"]["imported_item"][];
            /** @description Show what would change, and change nothing */
            dry_run?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** get_request */
        get_request: {
            /** @description The bank's name */
            bank: string;
            /** @description An item's id */
            id?: string | null;
            /** @description Your own name for a note, unique in its bank */
            external_id?: string | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /**
         * item
         * @description The item
         */
        item: {
            /** @description An item's id */
            id: string;
            /**
             * @description The kind of item
             * @enum {string}
             */
            kind: "note" | "message" | "fact" | "summary";
            /** @description Text, or a JSON object whose values are searchable */
            content?: string | {
                [key: string]: unknown;
            };
            /** @description Who it came from */
            source?: string;
            /** @description The agent that wrote it; null for the store's owner */
            author?: string | null;
            /**
             * @description How far it can be believed
             * @enum {string}
             */
            trust?: "external" | "inferred" | "user" | "verified";
            /**
             * @description Who may see it
             * @enum {string}
             */
            sensitivity: "public" | "internal" | "confidential" | "restricted";
            /**
             * Format: date-time
             * @description When it happened: RFC 3339 or Unix seconds
             */
            time: string;
            /**
             * Format: date-time
             * @description When it was written
             */
            committed_at?: string;
            /**
             * Format: date-time
             * @description Hidden from every read after this time
             */
            expires_at?: string | null;
            /** @description How sure the writer is, from 0 to 1 */
            confidence?: number;
            current_confidence?: number;
            /** @description Ids of the items that this was made from */
            derived_from?: string[];
            /** @description The conversation's name */
            session?: string | null;
            /** @description Labels */
            tags?: string[];
            /** @description Any JSON object; the filter where selects by it */
            metadata?: {
                [key: string]: unknown;
            };
            /** @description Stays in the working tier and in prompts */
            pinned?: boolean;
            /** @description An embedding of your own */
            vector?: number[];
            /** @description Its size in tokens */
            tokens?: number;
            /** @description The transaction that wrote it */
            transaction?: string;
            /** @description Its place in the bank, from 1 */
            seq?: number;
            /**
             * @description The memory tier
             * @enum {string}
             */
            tier?: "working" | "session" | "semantic";
            /** @description On a copy, the original's id */
            copied_from?: string;
            /** @description What a placeholder says */
            redaction_text?: string;
            /** @description What the fact is about */
            subject?: string;
            /** @description A fact's name */
            name?: string;
            /** @description The fact's value: any JSON but null */
            value?: unknown;
            /**
             * Format: date-time
             * @description When the value began to hold
             */
            valid_from?: string;
            /** @description A fact's version */
            version?: number;
            /** @description On a fact, whether this version is not the current one */
            superseded?: boolean;
            /** @description Ids of related facts */
            links?: string[];
            /**
             * @description The provider's message format
             * @enum {string}
             */
            format?: "openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk";
            /** @description A message's original JSON */
            message?: unknown;
            /** @description Whether a message is part of the system prompt */
            system_prompt?: boolean;
            /** @description On a summary: 1 over turns, and more over summaries */
            depth?: number;
            /** @description Your own name for a note, unique in its bank */
            external_id?: string;
            /** @description The id of the version that it took the place of */
            revises?: string;
            /**
             * @description With include_hidden, why other reads leave it out
             * @enum {string}
             */
            hidden?: "superseded" | "retracted" | "expired";
            /** @description In an export of several banks, the one that it is in */
            bank?: string;
        };
        /** get_reply */
        get_reply: {
            item: components["schemas"]["item"];
            /** @constant */
            ok: true;
        };
        /** list_request */
        list_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Which end of the ledger comes first */
            order?: ("oldest" | "newest") | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** list_reply */
        list_reply: {
            /** @description One page of items */
            items: components["schemas"]["item"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** status_request */
        status_request: {
            /** @description The bank's name */
            bank?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /**
         * tier_usage
         * @description The working tier
         */
        tier_usage: {
            /** @description How many items it holds */
            items: number;
            /** @description Its size in tokens */
            tokens: number;
            utilisation: number;
        };
        /** tier_usages */
        tier_usages: {
            working: components["schemas"]["tier_usage"];
            session: components["schemas"]["tier_usage"];
            semantic: components["schemas"]["tier_usage"];
        };
        /** status_reply */
        status_reply: {
            /** @description How many items there are */
            items: number;
            /** @description Their size in tokens */
            tokens: number;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The head's hash. There is none without bank */
            hash?: string | null;
            /** @description How many banks were counted */
            banks: number;
            tiers: components["schemas"]["tier_usages"];
            /** @constant */
            ok: true;
        };
        /** banks_request */
        banks_request: {
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** bank_info */
        bank_info: {
            /** @description The bank's name */
            name: string;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
        };
        /** banks_reply */
        banks_reply: {
            /** @description The banks, each with its head */
            banks: components["schemas"]["bank_info"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** sessions_request */
        sessions_request: {
            /** @description The bank's name */
            bank: string;
            include_hidden?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** session_info */
        session_info: {
            /** @description The session's name */
            name: string;
            /** @description How many items it has */
            items: number;
            /** @description Its size in tokens */
            tokens: number;
            /**
             * Format: date-time
             * @description The start of its time span
             */
            since: string;
            /**
             * Format: date-time
             * @description The end of its time span
             */
            until: string;
            /** @description Whether it is closed */
            closed: boolean;
        };
        /** sessions_reply */
        sessions_reply: {
            /** @description The sessions */
            sessions: components["schemas"]["session_info"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** pin_request */
        pin_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Item ids */
            ids: string[];
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** receipt_reply */
        receipt_reply: {
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @description Where the call may not have done what was meant */
            warnings?: string[];
            /** @constant */
            ok: true;
        };
        /** unpin_request */
        unpin_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Item ids */
            ids: string[];
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** promote_request */
        promote_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Item ids */
            ids: string[];
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** close_session_request */
        close_session_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The conversation's name */
            session: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** clear_working_request */
        clear_working_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The conversation's name */
            session: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** save_note_request */
        save_note_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Text, or a JSON object whose values are searchable */
            content: string;
            /** @description Who it came from */
            source?: string | null;
            /** @description How far it can be believed */
            trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description When it happened: RFC 3339 or Unix seconds */
            time?: (string | number) | null;
            /** @description Hidden from every read after this time */
            expires_at?: (string | number) | null;
            /** @description How sure the writer is, from 0 to 1 */
            confidence?: number | null;
            /** @description Ids of the items that this was made from */
            derived_from?: string[] | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description Any JSON object; the filter where selects by it */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** @description Stays in the working tier and in prompts */
            pinned?: boolean | null;
            /** @description An embedding of your own */
            vector?: number[] | null;
            /** @description Your own name for a note, unique in its bank */
            external_id?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** export_items_request */
        export_items_request: {
            /** @description The bank's name */
            bank?: string | null;
            /** @description In place of bank: several banks */
            banks?: string[] | null;
            /** @description In place of bank: every bank whose name starts with this */
            bank_prefix?: string | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Text to find in an item's content, metadata, tags or names, in any case */
            pattern?: string | null;
            /** @description Read the pattern as an RE2 expression */
            regex?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /**
         * score_weights
         * @description Rank by a weighted sum of trust, recency and relevance
         */
        score_weights: {
            /** @description The weight of trust */
            trust?: number | null;
            /** @description The weight of recency */
            recency?: number | null;
            /** @description The weight of relevance */
            relevance?: number | null;
            /** @description Overrides search.recency_half_life_seconds */
            half_life_seconds?: number | null;
        };
        /** recall_request */
        recall_request: {
            /** @description The bank's name */
            bank?: string | null;
            /** @description Several banks to search together */
            banks?: string[] | null;
            /** @description Plain text, never syntax */
            query?: string | null;
            /** @description The most hits to return */
            k?: number | null;
            /** @description The most tokens to use */
            budget?: number | null;
            /** @description Only hits that score at least this */
            min_score?: number | null;
            weights?: components["schemas"]["score_weights"] | null;
            /** @description An embedding of your own */
            vector?: number[] | null;
            /** @description What relative dates and recency are counted from */
            now?: (string | number) | null;
            /** @description How far your clock is ahead of UTC; by default the offset in now */
            utc_offset_hours?: number | null;
            /** @description Also return this many turns on each side of a hit */
            surrounding?: number | null;
            /** @description Signals to leave out of the ranking */
            without?: ("words" | "neighbours" | "session" | "source" | "time" | "phrases" | "substance" | "feedback" | "vectors" | "reranker" | "diversity" | "spelling")[] | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /**
         * text_passage
         * @description The part of a long item that best matches
         */
        text_passage: {
            /** @description Its first byte's offset in the item's whole text */
            start: number;
            /** @description The offset just past its last byte */
            end: number;
            /** @description The passage */
            text: string;
            /** @description Whether the item holds only this passage, to fit the budget */
            stands_for_item: boolean;
        };
        /** recall_hit */
        recall_hit: {
            item: components["schemas"]["item"];
            /** @description The bank's name */
            bank: string;
            score: number;
            /** @description How well it matches, from 0 to 1 */
            relevance: number;
            /** @description Its trust as a number from 0 to 1 */
            trust: number;
            /** @description From 0 to 1, halving with each half-life of its age */
            recency: number;
            /**
             * @description The memory tier
             * @enum {string}
             */
            tier: "working" | "session" | "semantic";
            signals: {
                [key: string]: unknown;
            };
            /** @description The turns before it, with surrounding */
            before?: components["schemas"]["item"][];
            /** @description The turns after it, with surrounding */
            after?: components["schemas"]["item"][];
            passage?: components["schemas"]["text_passage"];
        };
        /** recall_reply */
        recall_reply: {
            /** @description The hits, best first */
            hits: components["schemas"]["recall_hit"][];
            /** @description What was not understood, and why a model played less of a part than it might have */
            warnings?: string[];
            /** @description Whether the reply was cut at limits.reply_bytes */
            truncated?: boolean;
            /** @constant */
            ok: true;
        };
        /** grep_request */
        grep_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The text to find */
            pattern: string;
            /** @description Read the pattern as an RE2 expression */
            regex?: boolean | null;
            /** @description Tell capital letters from small ones */
            case_sensitive?: boolean | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** grep_hit */
        grep_hit: {
            item: components["schemas"]["item"];
            /** @description The text around the match */
            snippet: string;
            /** @description The id of the summary that covers the item */
            summary?: string | null;
        };
        /** grep_reply */
        grep_reply: {
            /** @description The matches, oldest first */
            hits: components["schemas"]["grep_hit"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** reindex_request */
        reindex_request: {
            /** @description The bank's name */
            bank?: string | null;
            /** @description Cover every bank, in place of one */
            all?: boolean | null;
            /** @description Embed only what this transaction and later ones wrote, and replace no vectors */
            from_transaction?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** reindex_reply */
        reindex_reply: {
            /** @description The model's name */
            model: string;
            /** @description The vectors' width */
            width: number;
            /** @description How many items it embedded */
            embedded: number;
            /** @description How many banks it covered */
            banks?: number;
            /** @constant */
            ok: true;
        };
        /**
         * recall_options
         * @description What to recall into the prompt; {} searches for the newest user message
         */
        recall_options: {
            /** @description What to search for; the newest user message by default */
            query?: string | null;
            /** @description Where to search; the request's bank by default */
            banks?: string[] | null;
            /** @description The most hits to return */
            k?: number | null;
            /** @description The most tokens to use */
            budget?: number | null;
            /** @description Only hits that score at least this */
            min_score?: number | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
        };
        /** context_request */
        context_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The most tokens to use */
            budget: number;
            /** @description Takes the stored system prompt's place for this call */
            system?: unknown | null;
            /** @description The provider's message format */
            format?: ("openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk") | null;
            /** @description Tool definitions, which count against the budget */
            tools?: {
                [key: string]: unknown;
            }[] | null;
            /** @description Recall for this text, under the request's filters and with no floor */
            query?: string | null;
            /** @description Subjects whose facts join the prompt */
            facts?: string[] | null;
            /** @description Where those facts go */
            facts_in?: ("user" | "system") | null;
            /** @description How the prompt is made to fit */
            policy?: ("dag" | "none" | "fifo" | "sawtooth" | "semantic_lossless") | null;
            /** @description Without a session: shortens older items by this half-life */
            freshness_half_life_seconds?: number | null;
            recall?: components["schemas"]["recall_options"] | null;
            /** @description Also list what the prompt lacks, and why */
            explain?: boolean | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** omission */
        omission: {
            /** @description An item's id */
            id: string;
            /**
             * @description Why the prompt lacks it
             * @enum {string}
             */
            reason: "summarised" | "over_budget" | "filtered" | "too_sensitive" | "superseded" | "retracted" | "expired" | "erased";
        };
        /** context_reply */
        context_reply: {
            /** @description The prompt, in the provider's own JSON */
            messages: {
                [key: string]: unknown;
            }[];
            /** @description The system prompt */
            system?: unknown;
            /** @description Its size in tokens */
            tokens: number;
            /** @description The ids of the summaries in the prompt */
            summaries: string[];
            /** @description The ids of the other items in the prompt */
            kept: string[];
            /** @description How many items are neither in the prompt nor under one of its summaries */
            omitted: number;
            /** @description Whether a folding policy is past its threshold, or left something out */
            compaction_due: boolean;
            /** @description What was not understood, and why a model played less of a part than it might have */
            warnings?: string[];
            /** @description Names the prompt for replay_prompt */
            prompt_id?: string;
            /** @description With explain: the items that the prompt lacks, and why */
            left_out?: components["schemas"]["omission"][];
            /** @constant */
            ok: true;
        };
        /** add_messages_request */
        add_messages_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The conversation's name */
            session: string;
            /** @description The provider's message format */
            format?: ("openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk") | null;
            /** @description The system prompt */
            system?: unknown | null;
            /** @description Messages, in the provider's own JSON */
            messages: {
                [key: string]: unknown;
            }[];
            /** @description How far it can be believed */
            trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Any JSON object; the filter where selects by it */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** @description When it happened: RFC 3339 or Unix seconds */
            time?: (string | number) | null;
            /** @description Hidden from every read after this time */
            expires_at?: (string | number) | null;
            /** @description Labels for the new turns */
            tags?: string[] | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** history_request */
        history_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The provider's message format */
            format?: ("openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk") | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** history_reply */
        history_reply: {
            /** @description Messages, in the provider's own JSON */
            messages: {
                [key: string]: unknown;
            }[];
            /** @description The system prompt */
            system?: unknown;
            /** @description One id for each of messages */
            ids: string[];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** sync_request */
        sync_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The most tokens to use */
            budget: number;
            /** @description The system prompt */
            system?: unknown | null;
            /** @description Messages, in the provider's own JSON */
            messages: {
                [key: string]: unknown;
            }[];
            /** @description How far it can be believed */
            trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Any JSON object; the filter where selects by it */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** @description When it happened: RFC 3339 or Unix seconds */
            time?: (string | number) | null;
            /** @description Hidden from every read after this time */
            expires_at?: (string | number) | null;
            /** @description Whether to align the list, take it as the whole history, or take it all as new */
            mode?: ("auto" | "full" | "append") | null;
            /** @description The provider's count for the previous prompt, cached tokens included */
            reported_tokens?: number | null;
            /** @description The provider's message format */
            format?: ("openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk") | null;
            /** @description Tool definitions, which count against the budget */
            tools?: {
                [key: string]: unknown;
            }[] | null;
            /** @description Recall for this text, under the request's filters and with no floor */
            query?: string | null;
            /** @description Subjects whose facts join the prompt */
            facts?: string[] | null;
            /** @description Where those facts go */
            facts_in?: ("user" | "system") | null;
            /** @description How the prompt is made to fit */
            policy?: ("dag" | "none" | "fifo" | "sawtooth" | "semantic_lossless") | null;
            /** @description Without a session: shortens older items by this half-life */
            freshness_half_life_seconds?: number | null;
            recall?: components["schemas"]["recall_options"] | null;
            /** @description Also list what the prompt lacks, and why */
            explain?: boolean | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** sync_reply */
        sync_reply: {
            /** @description The prompt, in the provider's own JSON */
            messages: {
                [key: string]: unknown;
            }[];
            /** @description The system prompt */
            system?: unknown;
            /** @description Its size in tokens */
            tokens: number;
            /** @description The ids of the summaries in the prompt */
            summaries: string[];
            /** @description The ids of the other items in the prompt */
            kept: string[];
            /** @description How many items are neither in the prompt nor under one of its summaries */
            omitted: number;
            /** @description Whether a folding policy is past its threshold, or left something out */
            compaction_due: boolean;
            /** @description What was not understood, and why a model played less of a part than it might have */
            warnings?: string[];
            /** @description Names the prompt for replay_prompt */
            prompt_id?: string;
            /** @description With explain: the items that the prompt lacks, and why */
            left_out?: components["schemas"]["omission"][];
            /** @description The ids of the new messages */
            ids: string[];
            /** @enum {string} */
            read_as?: "appended" | "continued" | "window" | "edited" | "regenerated";
            /** @description How many of the list's turns were stored already */
            known?: number;
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** compact_request */
        compact_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The most tokens to use */
            budget: number;
            /** @description Without it, every session of the bank */
            session?: string | null;
            /** @description How the prompt is made to fit */
            policy?: ("dag" | "none" | "fifo" | "sawtooth" | "semantic_lossless") | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** compact_reply */
        compact_reply: {
            /** @description The size beforehand */
            tokens_before: number;
            /** @description The size afterwards */
            tokens_after: number;
            /** @description The ids of the new summaries */
            summaries: string[];
            /** @description What was not understood, and why a model played less of a part than it might have */
            warnings?: string[];
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** describe_request */
        describe_request: {
            /** @description The bank's name */
            bank: string;
            /** @description An item's id */
            id: string;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** describe_reply */
        describe_reply: {
            /**
             * @description The kind of item
             * @enum {string}
             */
            kind: "note" | "message" | "fact" | "summary";
            /** @description 0 for an original, 1 for a summary of originals, and more above that */
            depth: number;
            /** @description Its size in tokens */
            tokens: number;
            /** @description The size of the originals beneath it */
            source_tokens: number;
            /**
             * Format: date-time
             * @description The start of its time span
             */
            since: string;
            /**
             * Format: date-time
             * @description The end of its time span
             */
            until: string;
            /** @description The ids of its direct sources */
            children: string[];
            /** @constant */
            ok: true;
        };
        /** expand_request */
        expand_request: {
            /** @description The bank's name */
            bank: string;
            /** @description An item's id */
            id: string;
            /** @description The most tokens to return in one page */
            max_tokens?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** ask_request */
        ask_request: {
            /** @description The bank's name */
            bank: string;
            /** @description What to ask about the sources */
            question: string;
            /** @description The items or summaries to answer from */
            ids?: string[] | null;
            /** @description Without ids, what to search for; the question by default */
            query?: string | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** ask_reply */
        ask_reply: {
            /** @description The model's answer */
            answer: string;
            /** @description The originals that the model read */
            ids: string[];
            /** @description What was not understood, and why a model played less of a part than it might have */
            warnings?: string[];
            /** @constant */
            ok: true;
        };
        /** extract_facts_request */
        extract_facts_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The conversation's name */
            session: string;
            /** @description What the fact is about */
            subject: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** fact */
        fact: {
            /** @description An item's id */
            id: string;
            /** @description What the fact is about */
            subject: string;
            /** @description The fact's name */
            name: string;
            /** @description The fact's value: any JSON but null */
            value: unknown;
            /**
             * Format: date-time
             * @description When the value began to hold
             */
            valid_from: string;
            /**
             * Format: date-time
             * @description When another version replaced it
             */
            valid_to?: string | null;
            /** @description The version's number */
            version: number;
            /** @enum {string} */
            state: "current" | "superseded" | "contradicted" | "future";
            /** @description Who it came from */
            source: string;
            /**
             * @description How far it can be believed
             * @enum {string}
             */
            trust: "external" | "inferred" | "user" | "verified";
            /**
             * @description Who may see it
             * @enum {string}
             */
            sensitivity: "public" | "internal" | "confidential" | "restricted";
            /** @description Labels */
            tags?: string[];
            /** @description Ids of related facts */
            links?: string[];
            /** @description Ids of the items that this was made from */
            derived_from?: string[];
        };
        /** extract_facts_reply */
        extract_facts_reply: {
            /** @description The facts that were stored */
            facts: components["schemas"]["fact"][];
            /** @description How many of the model's proposals were refused */
            rejected: number;
            /** @description The ids of the facts that the turns withdrew */
            retracted?: string[];
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** shorten_request */
        shorten_request: {
            /** @description The text to shorten */
            text: string;
            /** @description The share of the tokens to keep */
            ratio?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** shorten_reply */
        shorten_reply: {
            /** @description The shorter text */
            text: string;
            /** @description The size beforehand */
            tokens_before: number;
            /** @description The size afterwards */
            tokens_after: number;
            /** @constant */
            ok: true;
        };
        /** tools_request */
        tools_request: {
            /** @description The provider's message format */
            format?: ("openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk") | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** tools_reply */
        tools_reply: {
            /** @description The definitions, in the provider's own JSON */
            tools: {
                [key: string]: unknown;
            }[];
            /** @constant */
            ok: true;
        };
        /** pressure_request */
        pressure_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The conversation's name */
            session: string;
            /** @description The most points to return, up to 1,000 */
            points?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** pressure_point */
        pressure_point: {
            /** @description The record at which this was measured */
            seq: number;
            /**
             * Format: date-time
             * @description When that record was committed
             */
            time: string;
            /** @description The size of all the session's turns so far */
            stored_tokens: number;
            /** @description The size of the turns and summaries that no summary covered */
            live_tokens: number;
            /** @description The budget of the newest prompt by then */
            budget?: number | null;
        };
        /** pressure_reply */
        pressure_reply: {
            /** @description The measurements */
            points: components["schemas"]["pressure_point"][];
            /** @description The first 1,000 ids that no summary covers */
            roots: string[];
            /** @description How many of those there are in all */
            root_count: number;
            /** @constant */
            ok: true;
        };
        /** run_tool_request */
        run_tool_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The tool's name */
            name: string;
            /** @description The tool call's arguments: an object, or its JSON text */
            arguments?: unknown | null;
            /** @description The conversation that the call comes from */
            session?: string | null;
            /** @description The most tokens to return in one page */
            max_tokens?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** run_tool_reply */
        run_tool_reply: {
            /** @description The result, for the model to read */
            text: string;
            /** @constant */
            ok: true;
        };
        /** set_fact_request */
        set_fact_request: {
            /** @description The bank's name */
            bank: string;
            /** @description What the fact is about */
            subject: string;
            /** @description The fact's name, or for run_tool the tool's */
            name: string;
            /** @description The fact's value: any JSON but null */
            value: unknown;
            /** @description When the value began to hold */
            valid_from?: (string | number) | null;
            /** @description Write only if this is the current version; 0 means none */
            expected_version?: number | null;
            /** @description Ids of related facts */
            links?: string[] | null;
            /** @description Reuse a stored subject and name that differ only in case */
            ignore_case?: boolean | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description How far it can be believed */
            trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description When it happened: RFC 3339 or Unix seconds */
            time?: (string | number) | null;
            /** @description Hidden from every read after this time */
            expires_at?: (string | number) | null;
            /** @description How sure the writer is, from 0 to 1 */
            confidence?: number | null;
            /** @description Ids of the items that this was made from */
            derived_from?: string[] | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description Any JSON object; the filter where selects by it */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** @description Stays in the working tier and in prompts */
            pinned?: boolean | null;
            /** @description An embedding of your own */
            vector?: number[] | null;
            /** @description Your own name for a note, unique in its bank */
            external_id?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** set_fact_reply */
        set_fact_reply: {
            /** @description An item's id */
            id: string;
            /** @description The new version's number */
            version: number;
            /**
             * @description Anything but current means that the fact does not have this value now
             * @enum {string}
             */
            state?: "current" | "superseded" | "contradicted" | "future";
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** facts_request */
        facts_request: {
            /** @description The bank's name */
            bank: string;
            /** @description What the fact is about */
            subject?: string | null;
            /** @description The fact's name, or for run_tool the tool's */
            name?: string | null;
            /** @description Return the values that held at this time */
            as_of?: (string | number) | null;
            /** @description Return every version */
            history?: boolean | null;
            /** @description Reuse a stored subject and name that differ only in case */
            ignore_case?: boolean | null;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** facts_reply */
        facts_reply: {
            /** @description The facts */
            facts: components["schemas"]["fact"][];
            text: string;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** subjects_request */
        subjects_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** subject_info */
        subject_info: {
            /** @description What the fact is about */
            subject: string;
            /** @description How many current facts it has */
            facts: number;
        };
        /** subjects_reply */
        subjects_reply: {
            /** @description The subjects */
            subjects: components["schemas"]["subject_info"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** lineage_request */
        lineage_request: {
            /** @description The bank's name */
            bank: string;
            /** @description An item's id */
            id: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** lineage_reply */
        lineage_reply: {
            /** @description The ids of its sources, through all generations */
            ancestors: string[];
            /** @description The ids of all that was derived from it */
            descendants: string[];
            /** @description Whether ids were left out at limits.reply_bytes */
            truncated?: boolean;
            /** @constant */
            ok: true;
        };
        /** copy_request */
        copy_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Item ids */
            ids: string[];
            /** @description The bank to copy to */
            to: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** rollback_request */
        rollback_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The transaction in a write's receipt */
            transaction: string;
            /** @description Show what would change, and change nothing */
            dry_run?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** rollback_reply */
        rollback_reply: {
            /** @description The ids of what was retracted */
            retracted: string[];
            /** @description Whether ids were left out at limits.reply_bytes */
            truncated?: boolean;
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /**
         * item_selection
         * @description Erase the items that pass these filters and hold this pattern, hidden ones too
         */
        item_selection: {
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Text to find in an item's content, metadata, tags or names, in any case */
            pattern?: string | null;
            /** @description Read the pattern as an RE2 expression */
            regex?: boolean | null;
        };
        /** forget_request */
        forget_request: {
            /** @description The bank's name */
            bank?: string | null;
            /** @description In place of bank: several banks */
            banks?: string[] | null;
            /** @description In place of bank: every bank whose name starts with this */
            bank_prefix?: string | null;
            /** @description Erase these items or audit events */
            ids?: string[] | null;
            /** @description Erase this session's items */
            session?: string | null;
            /** @description Erase the items with exactly this source */
            source?: string | null;
            /** @description Erase every version of this subject's facts */
            subject?: string | null;
            matching?: components["schemas"]["item_selection"] | null;
            /** @description Erase the whole bank, and its name */
            all?: boolean | null;
            /** @description With all: leave what was copied out of the bank */
            keep_copies?: boolean | null;
            /** @description Why; kept with the record of the forget */
            reason?: string | null;
            /** @description Show what would change, and change nothing */
            dry_run?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** bank_erasure */
        bank_erasure: {
            /** @description The bank's name */
            bank: string;
            /** @description The ids of what is erased there */
            erased: string[];
            /** @description The forget's transaction in that bank */
            transaction?: string;
        };
        /** forget_reply */
        forget_reply: {
            /** @description The ids of what was erased */
            erased: string[];
            /**
             * @description Whether the bytes are gone yet. A dry run has none
             * @enum {string|null}
             */
            state?: "hidden" | "purged" | null;
            /** @description What is left to do before the forget is purged */
            waiting_for?: string[];
            /** @description The copies that go too, in the banks that the caller may read */
            other_banks?: components["schemas"]["bank_erasure"][];
            /** @description With banks or bank_prefix: each bank in which something matched */
            by_bank?: components["schemas"]["bank_erasure"][];
            /** @description That nothing matched, or that a bank was passed over */
            warnings?: string[];
            /** @description Whether ids were left out at limits.reply_bytes */
            truncated?: boolean;
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** forget_status_request */
        forget_status_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The transaction in the forget's receipt */
            transaction: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** forget_status_reply */
        forget_status_reply: {
            /**
             * @description Whether the bytes are gone yet
             * @enum {string}
             */
            state: "hidden" | "purged";
            /** @description What is left to do before the forget is purged */
            waiting_for?: string[];
            /** @description The agent that wrote it; null for the store's owner */
            author?: string | null;
            /**
             * Format: date-time
             * @description When the forget was made
             */
            time: string;
            /** @description How many records it erased. Only for callers with restricted clearance */
            count?: number | null;
            /** @description Why; kept with the record of the forget */
            reason?: string | null;
            /** @constant */
            ok: true;
        };
        /** revise_request */
        revise_request: {
            /** @description The bank's name */
            bank: string;
            /** @description An item's id */
            id: string;
            /** @description A note's new content, or a message's new text */
            content?: (string | {
                [key: string]: unknown;
            }) | null;
            /** @description A fact's new value */
            value?: unknown | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description How far it can be believed */
            trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description When it happened: RFC 3339 or Unix seconds */
            time?: (string | number) | null;
            /** @description Hidden from every read after this time */
            expires_at?: (string | number) | null;
            /** @description How sure the writer is, from 0 to 1 */
            confidence?: number | null;
            /** @description More sources, beside those that it has */
            derived_from?: string[] | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description Its new labels */
            tags?: string[] | null;
            /** @description Its new metadata, whole */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** @description Stays in the working tier and in prompts */
            pinned?: boolean | null;
            /** @description An embedding of your own */
            vector?: number[] | null;
            /** @description Your own name for a note, unique in its bank */
            external_id?: string | null;
            /** @description Act with no more trust than this */
            max_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** revise_reply */
        revise_reply: {
            /** @description The new version's id, or the old one's if nothing changed */
            id: string;
            /** @description Whether a new version was written */
            changed: boolean;
            /** @description The ids of the old version, and of what was made from it */
            superseded: string[];
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** retract_request */
        retract_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Item ids */
            ids: string[];
            /** @description Show what would change, and change nothing */
            dry_run?: boolean | null;
            /** @description Act with no more trust than this */
            max_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** retract_reply */
        retract_reply: {
            /** @description The ids of what was retracted */
            retracted: string[];
            /** @description The ids of the earlier versions that stand again */
            restored: string[];
            /** @description Whether ids were left out at limits.reply_bytes */
            truncated?: boolean;
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** secrets_request */
        secrets_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** secret_finding */
        secret_finding: {
            /** @description The id of the item or event that holds it */
            id: string;
            /** @description The kind of credential, such as github_token */
            type: string;
        };
        /** secrets_reply */
        secrets_reply: {
            /** @description What was found, oldest first */
            findings: components["schemas"]["secret_finding"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /**
         * signed_checkpoint
         * @description A signed head that the chain must still contain
         */
        signed_checkpoint: {
            /** @description The bank's id */
            bank_id: string;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /**
             * Format: date-time
             * @description When it was signed
             */
            time: string | number;
            /** @description Says which key signed. verify never trusts it */
            public_key: string;
            signature: string;
        };
        /** verify_request */
        verify_request: {
            /** @description The bank's name */
            bank?: string | null;
            checkpoint?: components["schemas"]["signed_checkpoint"] | null;
            /** @description The signer's Ed25519 key, as 64 hex digits */
            public_key?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** verify_reply */
        verify_reply: {
            /** @description Whether the chain is sound */
            valid: boolean;
            /** @description How many records were checked */
            records: number;
            /** @description On failure, the first bad record */
            first_bad_seq?: number;
            /** @description On failure, what is wrong with it */
            reason?: string;
            /** @constant */
            ok: true;
        };
        /** checkpoint_request */
        checkpoint_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** checkpoint_reply */
        checkpoint_reply: {
            checkpoint: components["schemas"]["signed_checkpoint"];
            /** @description The signer's Ed25519 key, as 64 hex digits */
            public_key: string;
            /** @constant */
            ok: true;
        };
        /** log_event_request */
        log_event_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The kind of step, such as model_call, tool_run or gate */
            type: string;
            /** @description The id of the event that led to this one */
            parent?: string | null;
            /** @description The model's name */
            model?: string | null;
            /** @description Tokens sent */
            tokens_in?: number | null;
            /** @description Tokens received */
            tokens_out?: number | null;
            /** @description How long it took */
            elapsed_ms?: number | null;
            /** @description What the step produced */
            output?: unknown | null;
            /** @description Who may see it */
            sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Ids of the items that this was made from */
            derived_from?: string[] | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** log_event_reply */
        log_event_reply: {
            /** @description The event's id */
            id: string;
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** audit_request */
        audit_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** audit_event */
        audit_event: {
            /** @description The event's id */
            id: string;
            /** @description The kind of step, such as model_call, tool_run or gate */
            type: string;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description The id of the event that led to this one */
            parent?: string | null;
            /** @description The agent that wrote it; null for the store's owner */
            author?: string | null;
            /**
             * Format: date-time
             * @description When it happened: RFC 3339 or Unix seconds
             */
            time: string;
            /** @description The transaction that holds it */
            transaction: string;
            /** @description For a logged read, its operation */
            op?: string;
            /** @description What a read returned, or what a write made or changed */
            ids?: string[];
            /** @description How many records it concerns */
            count?: number;
            /** @description The model's name */
            model?: string;
            /** @description Tokens sent */
            tokens_in?: number;
            /** @description Tokens received */
            tokens_out?: number;
            /** @description How long it took */
            elapsed_ms?: number;
            /** @description What the step produced */
            output?: unknown;
            /** @description Why; kept with the record of the forget */
            reason?: string;
            /** @description Ids of the items that this was made from */
            derived_from?: string[];
            /** @description Whether it was rolled back */
            retracted?: boolean;
            /** @description Whether ids were left out at limits.reply_bytes */
            truncated?: boolean;
        };
        /**
         * audit_totals
         * @description Sums over all pages
         */
        audit_totals: {
            /** @description How many events there are */
            events: number;
            /** @description Tokens sent */
            tokens_in: number;
            /** @description Tokens received */
            tokens_out: number;
            /** @description How long it took */
            elapsed_ms: number;
        };
        /** audit_reply */
        audit_reply: {
            /** @description The events, in order */
            events: components["schemas"]["audit_event"][];
            totals: components["schemas"]["audit_totals"];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** changes_request */
        changes_request: {
            /** @description Without it, every bank that the caller may read */
            bank?: string | null;
            /** @description Begin with the store's first record */
            from_start?: boolean | null;
            /** @description With newest, it pages backwards from the end */
            order?: ("oldest" | "newest") | null;
            /** @description Only events of these types */
            types?: ("write" | "tier_move" | "retrieval" | "rejection" | "restart" | "rollback" | "forget" | "purge" | "sweep" | "conflicts" | "compaction" | "missed" | "claim" | "lapse")[] | null;
            /** @description Only what this agent's calls caused */
            author?: string | null;
            /** @description Only this session's events */
            session?: string | null;
            /** @description Only the events of calls in this cycle */
            in_cycle?: string | null;
            /** @description Only this call's events */
            call_id?: string | null;
            /** @description Only the events of this W3C trace */
            trace_id?: string | null;
            /** @description Only events from this time on */
            since?: (string | number) | null;
            /** @description Only events before this time */
            until?: (string | number) | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** trace_event */
        trace_event: {
            /**
             * @description The kind of step, such as model_call, tool_run or gate
             * @enum {string}
             */
            type: "write" | "tier_move" | "retrieval" | "rejection" | "restart" | "rollback" | "forget" | "purge" | "sweep" | "conflicts" | "compaction" | "missed" | "claim" | "lapse";
            /**
             * Format: date-time
             * @description When it happened: RFC 3339 or Unix seconds
             */
            time: string;
            /** @description The bank's name */
            bank?: string;
            /** @description The agent whose call caused it */
            agent?: string;
            /** @description The operation that caused it */
            op?: string;
            /** @description The transaction in a write's receipt */
            transaction?: string;
            /** @description The number of the bank's last record */
            seq?: number;
            /** @description Item ids */
            ids?: string[];
            /** @description The scores of a recall's hits */
            scores?: number[];
            /**
             * @description The tier that the items left
             * @enum {string}
             */
            from?: "working" | "session" | "semantic";
            /**
             * @description The tier that the items entered
             * @enum {string}
             */
            to?: "working" | "session" | "semantic";
            /** @enum {string} */
            code?: "invalid_argument" | "not_found" | "conflict" | "denied" | "too_large" | "overloaded" | "unavailable" | "timeout" | "corrupt" | "internal" | "cancelled";
            /** @description Numbers that depend on the type */
            counts?: {
                [key: string]: number;
            };
            /** @description Where to go on from after this event */
            cursor?: string;
            /** @description The same in every event that one call caused */
            call_id?: string;
            /** @description The conversation's name */
            session?: string;
            /** @description The audit trail's name */
            cycle?: string;
            /** @description From the call's traceparent */
            trace_id?: string;
            /** @description From the start of the call until the event */
            duration_ms?: number;
            /** @description For a rejection, the error's message */
            reason?: string;
            /** @description Names the prompt for replay_prompt */
            prompt_id?: string;
        };
        /** changes_reply */
        changes_reply: {
            events: components["schemas"]["trace_event"][];
            /** @description Where to go on from. It is never null */
            cursor: string;
            /** @description Whether more changes were already waiting */
            more: boolean;
            /** @constant */
            ok: true;
        };
        /** grant_request */
        grant_request: {
            /** @description The bank's name */
            bank?: string | null;
            /** @description In place of bank: every bank whose name starts with this */
            bank_prefix?: string | null;
            /** @description The agent's name */
            grantee: string;
            /**
             * @description What the agent may do
             * @enum {string}
             */
            role: "read" | "write" | "admin";
            /** @description The most trust that the agent may claim for what it writes */
            max_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description The most sensitive items that the agent may see */
            clearance?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** revoke_request */
        revoke_request: {
            /** @description The bank's name */
            bank?: string | null;
            /** @description In place of bank: every bank whose name starts with this */
            bank_prefix?: string | null;
            /** @description The agent's name */
            grantee: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** grants_request */
        grants_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** grant_info */
        grant_info: {
            /** @description The agent's name */
            grantee: string;
            /**
             * @description What the agent may do
             * @enum {string}
             */
            role: "read" | "write" | "admin";
            /**
             * @description The most trust that the agent may claim for what it writes
             * @enum {string}
             */
            max_trust: "external" | "inferred" | "user" | "verified";
            /**
             * @description The most sensitive items that the agent may see
             * @enum {string}
             */
            clearance: "public" | "internal" | "confidential" | "restricted";
            /** @description The prefix of the banks that it is for */
            bank_prefix?: string;
        };
        /** grants_reply */
        grants_reply: {
            /** @description The grants */
            grants: components["schemas"]["grant_info"][];
            /** @constant */
            ok: true;
        };
        /** conflicts_request */
        conflicts_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** conflict_info */
        conflict_info: {
            /**
             * @description The kind of conflict
             * @enum {string}
             */
            type: "duplicate" | "contradiction" | "stale";
            /** @description The items. If one prevails, it comes first */
            ids: string[];
            /** @description Whether ids were left out at limits.reply_bytes */
            truncated?: boolean;
        };
        /** conflicts_reply */
        conflicts_reply: {
            /** @description What was found */
            conflicts: components["schemas"]["conflict_info"][];
            /** @description From 0 to 100 */
            health: number;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** sweep_request */
        sweep_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Also merge notes that say the same */
            consolidate?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** sweep_reply */
        sweep_reply: {
            /** @description The ids of the newly expired items */
            expired: string[];
            /** @description The ids of the newly stale items */
            stale: string[];
            /** @description The ids of the merged notes that it made */
            consolidated: string[];
            /** @description The ids of the expired items that retention erased */
            erased?: string[];
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** backup_request */
        backup_request: {
            /** @description A path that does not exist yet */
            to: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** backup_reply */
        backup_reply: {
            /** @description The copy's size */
            bytes: number;
            /** @constant */
            ok: true;
        };
        /** vacuum_request */
        vacuum_request: {
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** vacuum_reply */
        vacuum_reply: {
            /** @description The store's size afterwards */
            bytes: number;
            /** @constant */
            ok: true;
        };
        /** doctor_request */
        doctor_request: {
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** health_check */
        health_check: {
            /** @description The check's name */
            name: string;
            /** @description Whether it passed */
            ok: boolean;
            /** @description What it found */
            detail: string;
        };
        /** doctor_reply */
        doctor_reply: {
            /** @description Whether every check passed */
            healthy: boolean;
            /** @description Each check's result */
            checks: components["schemas"]["health_check"][];
            /** @constant */
            ok: true;
        };
        /** load_request */
        load_request: {
            /** @description Also fail if the store does not answer */
            check_store?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** load_reply */
        load_reply: {
            /** @description The requests in progress */
            pending_requests: number;
            /** @description The limit on those */
            max_pending_requests: number;
            /** @description The size of the requests in progress */
            pending_bytes: number;
            /** @description The limit on that size */
            max_pending_bytes: number;
            /** @description The banks that are awake */
            live_banks: number;
            /** @description The estimated memory of those banks */
            bank_bytes: number;
            /** @description The size of the cache of payloads */
            cache_bytes: number;
            /** @description The depth of the queue of appends */
            waiting_appends: number;
            /** @description The depth of the queue of reads */
            waiting_reads: number;
            /** @description The depth of the queue of compactions */
            waiting_compactions: number;
            /** @description The depth of the queue of events */
            waiting_events: number;
            /** @description The calls of watch and claim that are waiting */
            watchers?: number;
            /** @description On a node: the other nodes whose lease is live */
            peers?: number;
            /** @description How many of those it can call */
            links?: number;
            /** @description What is left of its lease */
            lease_seconds_left?: number;
            /** @description Until the certificate of its links expires */
            certificate_seconds_left?: number;
            /** @description What an operator should look into */
            warnings?: string[];
            /** @constant */
            ok: true;
        };
        /** create_token_request */
        create_token_request: {
            /** @description The agent's name */
            grantee?: string | null;
            /** @description Give the token the rights of the store's owner */
            owner?: boolean | null;
            /** @description What the token is for */
            label?: string | null;
            /** @description When the token stops working */
            expires_at?: (string | number) | null;
            /** @description The most requests that each server answers for it */
            requests_per_minute?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** create_token_reply */
        create_token_reply: {
            /** @description The token's id, for revoke_token */
            id: string;
            /** @description The secret, which is shown only here */
            token: string;
            /** @constant */
            ok: true;
        };
        /** list_tokens_request */
        list_tokens_request: {
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** token_info */
        token_info: {
            /** @description The token's id */
            id: string;
            /** @description The agent's name; null for the store's owner */
            grantee?: string | null;
            /** @description What the token is for */
            label?: string | null;
            /**
             * Format: date-time
             * @description When it was made
             */
            created_at: string;
            /**
             * Format: date-time
             * @description When it stops working
             */
            expires_at?: string;
            /** @description The most requests that each server answers for it */
            requests_per_minute?: number;
        };
        /** list_tokens_reply */
        list_tokens_reply: {
            /** @description The tokens, without their secrets */
            tokens: components["schemas"]["token_info"][];
            /** @constant */
            ok: true;
        };
        /** revoke_token_request */
        revoke_token_request: {
            /** @description The token's id */
            id: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** identify_request */
        identify_request: {
            /** @description A bearer token's secret */
            token: string;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** cluster_request */
        cluster_request: {
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** node_info */
        node_info: {
            /** @description The node's id */
            id: string;
            /** @description Where other nodes reach it */
            address: string;
            /**
             * Format: date-time
             * @description When it started
             */
            started_at: string;
            /** @description What is left of its lease */
            lease_seconds_left: number;
            /** @description Whether its lease is live */
            alive: boolean;
            /** @description Whether it is giving up its banks */
            draining: boolean;
            /** @description How many banks it owns */
            banks: number;
        };
        /** bank_owner */
        bank_owner: {
            /** @description The bank's name */
            name: string;
            /** @description The id of its owner node, if any node is alive */
            node?: string | null;
            /** @description How many times its writes have passed to a new owner node */
            epoch: number;
        };
        /** cluster_reply */
        cluster_reply: {
            durability: string;
            /** @description The nodes */
            nodes: components["schemas"]["node_info"][];
            /** @description One page of the banks, each with its owner node */
            banks: components["schemas"]["bank_owner"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** write_condition */
        write_condition: {
            /** @description What the fact is about */
            subject?: string | null;
            /** @description The fact's name */
            name?: string | null;
            /** @description The fact's current version; 0 means none */
            version?: number | null;
            /** @description An item that must still be live */
            id?: string | null;
            /** @description The number of the bank's last record */
            seq?: number | null;
            /** @description A claim that must still hold */
            claim?: string | null;
        };
        /** transact_request */
        transact_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Requests, each with its op and without bank */
            writes: {
                [key: string]: unknown;
            }[];
            /** @description What must hold, or nothing is written */
            require?: components["schemas"]["write_condition"][] | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** transact_reply */
        transact_reply: {
            /** @description Each write's own reply, without a receipt */
            results: {
                [key: string]: unknown;
            }[];
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** watch_request */
        watch_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description The last reply's cursor, or the id of the last item that was handled */
            cursor?: string | null;
            /** @description Without a cursor: begin with the first item, and not from now */
            from_start?: boolean | null;
            /** @description How long to wait if there is nothing yet */
            wait_ms?: number | null;
            /** @description The most items to return, up to 1,000 */
            limit?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** watch_reply */
        watch_reply: {
            /** @description The next items, oldest first */
            items: components["schemas"]["item"][];
            /** @description Where to go on from. It is never null */
            cursor: string;
            /** @constant */
            ok: true;
        };
        /** claim_request */
        claim_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Only items at least this trusted */
            min_trust?: ("external" | "inferred" | "user" | "verified") | null;
            /** @description Only items no more sensitive than this */
            max_sensitivity?: ("public" | "internal" | "confidential" | "restricted") | null;
            /** @description Who it came from */
            source?: string | null;
            /** @description The conversation's name */
            session?: string | null;
            /** @description The kind of item */
            kind?: ("note" | "message" | "fact" | "summary") | null;
            /** @description Labels for what is stored; in a read, an item needs all of them */
            tags?: string[] | null;
            /** @description The memory tier */
            tier?: ("working" | "session" | "semantic") | null;
            /** @description Only items from this time on */
            since?: (string | number) | null;
            /** @description Only items before this time */
            until?: (string | number) | null;
            /** @description Only items no older than this */
            max_age_seconds?: number | null;
            /** @description Only items whose decayed confidence is at least this */
            min_confidence?: number | null;
            /** @description Read the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Also return fact versions that are not current */
            include_superseded?: boolean | null;
            /** @description Show a placeholder for each item that is too sensitive */
            redact?: boolean | null;
            /** @description What a placeholder says */
            redaction_text?: string | null;
            /** @description A condition on metadata, as a JSON object of fields and the values that they must have */
            where?: {
                [key: string]: unknown;
            } | null;
            /** @description Only items with at least one of these tags */
            any_tags?: string[] | null;
            /** @description Only what this agent wrote */
            author?: string | null;
            /** @description Only messages of this role */
            role?: ("user" | "assistant" | "tool" | "system") | null;
            /** @description For admins: also superseded, retracted and expired items */
            include_hidden?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description How long the claim lasts unless it is renewed */
            lease_seconds?: number | null;
            /** @description How long to wait if there is nothing yet */
            wait_ms?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** claim_reply */
        claim_reply: {
            item?: components["schemas"]["item"] | null;
            /** @description For renew_claim, release_claim and transact; null if there is no task */
            claim?: string | null;
            /**
             * Format: date-time
             * @description When the claim lapses unless it is renewed
             */
            lease_ends?: string;
            /** @description 1 for the first claim of this task */
            attempt?: number;
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** renew_claim_request */
        renew_claim_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The claim, as the operation claim gave it */
            claim: string;
            /** @description How long the claim lasts unless it is renewed */
            lease_seconds?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** renew_claim_reply */
        renew_claim_reply: {
            /**
             * Format: date-time
             * @description When the claim lapses unless it is renewed
             */
            lease_ends: string;
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** release_claim_request */
        release_claim_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The claim, as the operation claim gave it */
            claim: string;
            /** @description The task is finished, and cannot be claimed again */
            done?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** tasks_request */
        tasks_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Only the tasks in this state */
            state?: ("open" | "claimed" | "done") | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** task_info */
        task_info: {
            /** @description The item's id, in the version that was last claimed */
            id: string;
            /**
             * @description Whether it is free, under a lease, or finished
             * @enum {string}
             */
            state: "open" | "claimed" | "done";
            /** @description Who claimed it last; null for the store's owner */
            agent?: string | null;
            /** @description How often it has been claimed */
            attempts: number;
            /** @description The claim, as the operation claim gave it */
            claim?: string;
            /**
             * Format: date-time
             * @description When the claim lapses unless it is renewed
             */
            lease_ends?: string;
        };
        /** tasks_reply */
        tasks_reply: {
            /** @description The items that have ever been claimed */
            tasks: components["schemas"]["task_info"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** fork_request */
        fork_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The new bank's name */
            to: string;
            /** @description Only this session's items */
            session?: string | null;
            /** @description Copy the bank as it stood at this sequence number */
            at?: number | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** fork_reply */
        fork_reply: {
            /** @description The ids of the copies */
            ids: string[];
            /** @description The id of each one's original */
            originals: string[];
            /** @description The transaction in a write's receipt */
            transaction?: string | null;
            /** @description The number of the bank's last record */
            seq: number;
            /** @description The chain's hash at seq */
            hash: string;
            /** @constant */
            ok: true;
        };
        /** diff_request */
        diff_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The earlier point, as a receipt's seq; 0 is the empty bank */
            from_seq?: number | null;
            /** @description The later point; now by default */
            to_seq?: number | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** diff_reply */
        diff_reply: {
            /** @description The ids of the items that stand only at to_seq */
            added: string[];
            /** @description The ids of the items that stood only at from_seq */
            removed: string[];
            /** @description The ids of the new versions of items that stood at both */
            revised: string[];
            /** @description For each of revised, the id of the version that stood at from_seq */
            replaced: string[];
            /** @description Those of all four lists that can still be read */
            items: components["schemas"]["item"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** prompts_request */
        prompts_request: {
            /** @description The bank's name */
            bank: string;
            /** @description The conversation's name */
            session: string;
            /** @description Which end of the session comes first */
            order?: ("oldest" | "newest") | null;
            /** @description The page's size, up to 1,000 */
            limit?: number | null;
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** prompt_info */
        prompt_info: {
            /** @description Names the prompt for replay_prompt */
            prompt_id: string;
            /** @description Who was given it; null for the store's owner */
            agent?: string | null;
            /**
             * Format: date-time
             * @description When it was given
             */
            time: string;
            /** @description Its size in tokens, as it was reported */
            tokens: number;
            /** @description The most tokens to use */
            budget: number;
        };
        /** prompts_reply */
        prompts_reply: {
            /** @description The prompts */
            prompts: components["schemas"]["prompt_info"][];
            /** @description Where the previous page ended */
            cursor?: string | null;
            /** @constant */
            ok: true;
        };
        /** replay_prompt_request */
        replay_prompt_request: {
            /** @description The bank's name */
            bank: string;
            /** @description Names the prompt for replay_prompt */
            prompt_id: string;
            /** @description Also list what the prompt lacks, and why */
            explain?: boolean | null;
            /** @description Mask the credentials in messages and summaries */
            mask_secrets?: boolean | null;
            /** @description Whose rights apply; absent means the store's owner */
            agent?: string | null;
            /** @description The audit trail's name */
            cycle?: string | null;
            /** @description Makes a write safe to repeat */
            key?: string | null;
            /** @description The deadline; limits.timeout_ms by default */
            timeout_ms?: number | null;
            /** @description A W3C trace context for the call's exported span */
            traceparent?: string | null;
        };
        /** message_origin */
        message_origin: {
            /** @description The ids of the turns that it shows */
            ids: string[];
            /** @description The ids of the other items that it condenses or recalls */
            drawn_from: string[];
            /** @description Whether it is one stored message, unchanged */
            verbatim: boolean;
            /** @description Its size in tokens */
            tokens: number;
        };
        /** replay_prompt_reply */
        replay_prompt_reply: {
            /** @description The prompt, in the provider's own JSON */
            messages: {
                [key: string]: unknown;
            }[];
            /** @description The system prompt */
            system?: unknown;
            /**
             * @description The provider's message format
             * @enum {string}
             */
            format: "openai" | "openai_responses" | "anthropic" | "gemini" | "ai_sdk";
            /** @description Its size in tokens, as it was reported */
            tokens: number;
            /** @description The most tokens to use */
            budget: number;
            /** @description What each of messages was made from */
            origins: components["schemas"]["message_origin"][];
            /** @description Whether it is just what was given */
            exact: boolean;
            /** @description With explain: the items that the prompt lacks, and why */
            left_out?: components["schemas"]["omission"][];
            /** @description How it differs from what was given */
            warnings?: string[];
            /** @constant */
            ok: true;
        };
        /** error */
        error: {
            /** @enum {string} */
            code: "invalid_argument" | "not_found" | "conflict" | "denied" | "too_large" | "overloaded" | "unavailable" | "timeout" | "corrupt" | "internal" | "cancelled";
            /** @description What went wrong, for people */
            message: string;
            /** @description The path of the request's field that is at fault */
            field?: string;
            /** @description The other fields that the message names */
            other_fields?: string[];
        };
        /** failure */
        failure: {
            error: components["schemas"]["error"];
            /** @constant */
            ok: false;
        };
    };
    responses: {
        /** @description The error, whose code sets the status */
        failure: {
            headers: {
                [name: string]: unknown;
            };
            content: {
                "application/json": components["schemas"]["failure"];
            };
        };
    };
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
