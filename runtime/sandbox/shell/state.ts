/** Bash that carries a persistent shell's state from the subshell of one command to that of the next. */

/** The shells of a container share the folder. */
const STATE = '/dev/shm/.state$$'

/** The others, such as errexit and xtrace, would stop or clutter the commands that follow. */
const LASTING_OPTIONS = 'allexport noglob pipefail'

const NOT_SAVED = [
  ...['_', '__sh_*', 'BASHOPTS', 'BASHPID', 'BASH_[!E]*', 'BASH_EXECUTION_STRING', 'COMP_*'],
  ...['DIRSTACK', 'EPOCHREALTIME', 'EPOCHSECONDS', 'EUID', 'FUNCNAME', 'GROUPS', 'HISTCMD'],
  ...['LINENO', 'PIPESTATUS', 'PPID', 'PWD', 'RANDOM', 'SECONDS', 'SHELLOPTS', 'SRANDOM', 'UID'],
].join('|')

/** Prints the state as a script. `builtin` passes by any function that has a builtin's name. */
const PRINT = `__sh_print() (
  builtin trap - DEBUG ERR RETURN; builtin set +eu; builtin unset -f __sh_{print,save,watch}
  builtin printf '__sh_folder=%q; builtin cd "$__sh_folder" && __sh_folder=\\n' "$PWD"
  for ((__sh_at = \${#DIRSTACK[@]} - 1; __sh_at > 0; __sh_at--)); do
    builtin printf 'builtin pushd -n %q\\n' "\${DIRSTACK[__sh_at]}"
  done
  builtin echo '__sh_options() {'; builtin shopt -p; builtin shopt -po ${LASTING_OPTIONS}; builtin echo '}'
  builtin shopt -u nocasematch
  builtin compgen -v >| ${STATE}.names; builtin mapfile -t __sh_names < ${STATE}.names
  for __sh_name in "\${__sh_names[@]}"; do
    case $__sh_name in ${NOT_SAVED}) ;; *) builtin declare -p "$__sh_name" ;; esac
  done
  builtin echo 'builtin shopt -s extglob'; builtin declare -f
  builtin umask -p; builtin alias -p; builtin echo '__sh_options; builtin unset -f __sh_options'
)`

/** Keeps `$?`, and replaces the old state only with a whole new one. */
const SAVE = `__sh_save() {
  builtin local __sh_status=$?
  [[ $__sh_saved ]] || { __sh_print >| ${STATE}.new && builtin command -p mv -f ${STATE}.new ${STATE}; }
  builtin return $__sh_status
}`
const SAVING = '{ __sh_save && :; } 2>/dev/null'

/**
 * A trap on EXIT saves the state of a command that exits, but `trap` replaces it and `exec` skips
 * it. So this runs before each simple command: after a `trap` it puts the saving back in front, and
 * before an `exec` it saves. It leaves functions once they have a trap on RETURN, which `set -T`
 * would pass on too.
 */
const WATCH = `__sh_watch() {
  [[ $BASHPID == "$__sh_pid" ]] || { builtin trap - DEBUG; builtin return 0; }
  if [[ $__sh_trapped ]]; then
    __sh_trapped=; builtin eval "builtin set -- $(builtin trap -p EXIT)"
    [[ \${3-} == '${SAVING}'* ]] || builtin trap -- '${SAVING}'$'\\n'"\${3-}" EXIT
  fi
  case $BASH_COMMAND in
    'trap '*) __sh_trapped=1; [[ $BASH_COMMAND != *RETURN* ]] || builtin set +T ;;
    'exec '*) __sh_save || : ;;
  esac
}`
const WATCHING = `{ case $__sh_trapped$BASH_COMMAND in 1* | trap* | exec*) __sh_watch "$_" 2>/dev/null ;; esac; } 2>&-`

/** Watching slows loops down, so it is only for a command that has one of these words. */
const NEEDS_WATCHING =
  '(^|[[:space:];&|({])(trap|exec|source)[[:space:]]|(^|[;&|({[:cntrl:]]) *[.] '

const onOneLine = (script: string): string =>
  `eval $'${script.replace(/[\\']/g, '\\$&').replaceAll('\n', '\\n')}'`

/** Once, before the first command. */
export const SHELL_STATE: string = onOneLine(`${PRINT}\n${SAVE}\n${WATCH}
shopt -s expand_aliases; __sh_inherited=($(compgen -e -X PWD)); __sh_words='${NEEDS_WATCHING}'`)

/**
 * For a subshell: takes up the state, runs the command that the variable holds, and saves the state.
 * Bash's errors name the line of the `eval`, so moving it makes recorded runs differ from live ones.
 */
export const withState = (variable: string): string => `
  __sh_pid=$BASHPID
  __sh_saved= __sh_trapped= __sh_folder=
  [ -e ${STATE} ] && { unset "\${__sh_inherited[@]}"; . ${STATE}; } >/dev/null 2>&1
  builtin trap '${SAVING}' EXIT
  if [[ $__sh_folder ]]; then
    builtin echo "The shell's folder $__sh_folder is gone, so the command did not run. The shell is now in $PWD."
    builtin exit 1
  fi
  if [[ $${variable} =~ $__sh_words ]]; then
    builtin set -T
    builtin trap '${WATCHING}' DEBUG
  fi
  builtin eval "$${variable}"
  { __sh_save && :; __sh_status=$? __sh_saved=1; builtin set +x; } 2>/dev/null
  builtin exit $__sh_status
`
