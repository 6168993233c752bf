_tenure() {
    local -a found=(${(f)"$(tenure completions --line "${(j: :)words[1,CURRENT-1]} $PREFIX")"})
    local unfinished='(*[=:]|-D|-Xm[xsn]|-Xss)'
    compadd -S '' -- ${(M)found:#$~unfinished}
    compadd -- ${found:#$~unfinished}
    [[ $PREFIX == -* ]] || _files
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }
compdef _tenure tenure
