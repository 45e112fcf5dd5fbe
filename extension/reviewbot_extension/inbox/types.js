// The shapes of docs/protocol.md that only the inbox page uses.

/**
 * @import { Draft, Review } from "../shared/client.js"
 * @typedef {"waiting" | "approved" | "answered" | "no_reply"} ReviewState
 * @typedef {{ app: string, review: Review, at: number | null, state: ReviewState,
 *   priority: string | null, flags: string[], language: string, topic: string,
 *   reply: { text: string, at: number | null } | null,
 *   earlier: { reply: string, rating: number | null, edited: boolean } | null,
 *   approved: string | null, held: string, unfinished: string, limit: number,
 *   by_meaning: boolean }} Row
 * @typedef {{ rows: Row[], total: number, counts: Partial<Record<ReviewState, number>>,
 *   facets: Record<string, [string, number][]>, unread: number, reading: boolean }} Reviews
 * @typedef {{ row: Row, versions: { text: string, rating: number, at: number | null }[],
 *   sent: string | null, follow_up: boolean, link: string }} Detail
 * @typedef {{ store?: string, stars?: number[], flags?: string[], languages?: string[],
 *   version?: string, since?: string, until?: string, topic?: string, keys?: number[] }} Filter
 * @typedef {{ text: string, left_out: string, draft: Draft | null, offered?: string[] }} Proposal
 * @typedef {{ app: string, review: Review, text: string, verdict: string, note: string,
 *   checks: string[], replaces: string | null }} Planned
 * @typedef {{ number: number, kind: string, phase: "running" | "asking" | "done" | "failed",
 *   label: string, done: number, total: number, lines: string[], plan: Planned[],
 *   imported: number | null }} Job
 * @typedef {{ name: string, like: string[], replies: Record<string, string[]>, state: string,
 *   store: string | null, versions: string[], fixed_in: string }} Issue
 * @typedef {{ review: Review, reply: string | null, standing: string, chance: number,
 *   waiting: boolean, left_out: string, draft: Draft | null }} Finding
 * @typedef {{ like: string[], text: string, versions: string[], until: string | null,
 *   number: number | null }} SavedAnswer
 * @typedef {{ issues: Issue[], to_review: string[], answers: SavedAnswer[],
 *   articles: { title: string, path: string }[], retired: Record<string, string>,
 *   kept: Record<string, string> }} Taught
 * @typedef {{ screen: string, filter?: Filter, search?: string, key?: number,
 *   topic?: string, like?: string[] }} Place where the user is
 * @typedef {{ node: HTMLElement, refresh?: () => unknown, close?: () => void,
 *   commands?: Record<string, (value?: string) => unknown> }} Screen
 */

export {};
