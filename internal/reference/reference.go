// Package reference adapts the systems in impl to their contracts, for every
// search to share.
package reference

// unsetIf leaves a setting at zero when it is the default, as a user would.
func unsetIf[T comparable](setting, byDefault T) (unset T) {
	if setting == byDefault {
		return unset
	}
	return setting
}
