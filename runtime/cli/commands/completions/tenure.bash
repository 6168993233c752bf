_tenure() {
    local line=${COMP_LINE:0:COMP_POINT}
    local word=${line##* }
    mapfile -t COMPREPLY < <(tenure completions --line "$line")
    if [[ $word == -* ]]; then
        [[ ${COMPREPLY[0]-} == @(*[=:]|-D|-Xm[xsn]|-Xss) ]] && compopt -o nospace 2>/dev/null
        # Bash replaces only what follows the last colon or equals sign.
        COMPREPLY=("${COMPREPLY[@]#"${word%"${word##*[:=]}"}"}")
    elif ((COMP_CWORD == 1 && ${#COMPREPLY[@]})); then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    fi
}
complete -o default -F _tenure tenure
