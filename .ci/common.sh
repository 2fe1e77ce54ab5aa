# What .ci/run and .ci/slow share.

export SHAKEDOWN_THOROUGH=1
newest_go=go1.27.3

step() {
	local start=$SECONDS
	printf '\n== %s\n' "$*"
	"$@"
	printf '   ok in %ds\n' $((SECONDS - start))
}
