package fission

import "time"

// The routes, all for POST. The first three are the executor's.
const (
	// AcquirePath takes a [Function], and answers with the ip:port of a pod.
	AcquirePath = "/v2/getServiceForFunction"
	// ReleasePath takes a [Tap], and ends its lease. It succeeds if there is none.
	ReleasePath = "/v2/unTapService"
	// RenewPath takes an array of [Tap], and answers 404 if one of them is unknown.
	RenewPath = "/v2/tapServices"
	// SpecializePath is served by a warm pod. It takes a [Function].
	SpecializePath = "/v2/specialize"
)

// LeaseHeader, which v1.22.0 does not have, names the lease that a request to
// [AcquirePath] asks for. The client makes the name up, so it can repeat the
// request, or release the lease, without ever having seen a reply.
const LeaseHeader = "X-Fission-Lease"

// LeaseTTL is how long a named lease lasts unless it is renewed.
const LeaseTTL = 30 * time.Second

// ExecutorType is the only kind of executor there is here.
const ExecutorType = "poolmgr"

// A Tap refers to a lease: by name if it has one, and else by function and pod.
type Tap struct {
	FnMetadata     Metadata
	FnExecutorType string
	ServiceURL     string

	// Lease is what was sent as [LeaseHeader].
	Lease string `json:",omitempty"`
	// Discard says that the pod is dead or may still be at work, and must not be
	// leased again. Like Lease, it is not in v1.22.0.
	Discard bool `json:",omitempty"`
}
