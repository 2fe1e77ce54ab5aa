package servicebugs

// flaws is a set of planted bugs. With none, the service is correct.
type flaws uint

// Each is described by its specimen in [All].
const (
	releaseKey flaws = 1 << iota
	lateLister
	leakOnPanic
	unsyncedLister
	hastyLister
	strayNewline
	noLateNamespaces
	staleLock
	eagerRefill
	cachedAddress
	versionlessKey
	crowdedPod
	lingeringInformer
	removedTwice
	lockedTwice
	busyWait
	endlessWatch
)

func (f flaws) has(flaw flaws) bool { return f&flaw != 0 }
