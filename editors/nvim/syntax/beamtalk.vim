if exists('b:current_syntax')
  finish
endif

" Where two items start at the same place the later one wins, so the general ones come first.
syntax match beamtalkOperator "[-+*/<>=~%&?\\!]\+\|:=\|::\||>\|=:="
syntax match beamtalkReturn "\^"
syntax match beamtalkClassName "\<\u\w*"
syntax match beamtalkMessage "\<\h\w*:[:=]\@!"
syntax match beamtalkMatch "\<\%(match\|matchExhaustive\|when\):[:=]\@!"
syntax match beamtalkSelf "\<\%(self\|super\)\>:\@!"
syntax match beamtalkConstant "\<\%(nil\|true\|false\)\>:\@!"
syntax match beamtalkField "\%(\w\.\)\@2<=\h\w*"
syntax match beamtalkParameter "[[:alnum:]_:]\@1<!:\h\w*"
syntax match beamtalkNumber "\<\d\+\%(r[0-9A-Za-z]\+\|\%(\.\d\+\)\=\%([eE][-+]\=\d\+\)\=\)"
syntax match beamtalkDirective "\w\@1<!@\%(expect\|primitive\|intrinsic\)\>"
syntax match beamtalkCharacter "\$\\\=."
syntax match beamtalkSymbol "#\%(\h\w*\%(:=\@!\w*\)*\|[-+*/<>=~%&?,\\]\+\)"
syntax region beamtalkSymbol start="#'" skip="''" end="'"

" Declarations. None of these words is reserved: each counts only in its place.
syntax match beamtalkMethod "\%(^\s*\%(\%(class\|sealed\|internal\)\s\+\)*\)\@40<=\<\l\w*\ze\s*\%(->[^[]*\)\==>"
syntax match beamtalkModifier "^\s*\%(\%(abstract\|sealed\|typed\|internal\|class\|late\|declare\)\s\+\%(=>\|->\)\@!\ze\S\)\+"
syntax match beamtalkDefinition "\<\%(subclass\|define\):\ze\s*\u\|^\%(internal\s\+\)\=type\ze\s\+\u"
syntax match beamtalkClause "\<\%(shapeVersion\|handleScope\|native\|extending\|uses\|excluding\|overriding\):[:=]\@!"
syntax match beamtalkSlot "\%(^\s*\%(late\s\+\)\=\)\@20<=\<\%(state\|field\|classState\):" nextgroup=beamtalkSlotName skipwhite
syntax match beamtalkSlotName "\h\w*" contained

syntax region beamtalkString start=+"+ end=+""\@!+ contains=beamtalkEscape,beamtalkInterpolation,@Spell
syntax match beamtalkEscape +""\|\\.+ contained
syntax region beamtalkInterpolation matchgroup=beamtalkBrace start="{" end="}" contained contains=TOP
syntax region beamtalkBraces start="{" end="}" transparent contained containedin=beamtalkInterpolation,beamtalkBraces

syntax match beamtalkComment "//.*" contains=beamtalkTodo,beamtalkIgnore,@Spell
syntax match beamtalkDocComment "////\@!.*" contains=beamtalkTodo,@Spell
syntax region beamtalkComment start="/\*" end="\*/" contains=beamtalkTodo,@Spell
syntax match beamtalkIgnore "\<btshape:\s*ignore\>" contained
syntax keyword beamtalkTodo TODO FIXME contained

" A string may span lines, and its two ends look alike.
syntax sync fromstart

highlight default link beamtalkBrace Special
highlight default link beamtalkCharacter Character
highlight default link beamtalkClassName Type
highlight default link beamtalkClause Keyword
highlight default link beamtalkComment Comment
highlight default link beamtalkConstant Constant
highlight default link beamtalkDefinition Keyword
highlight default link beamtalkDirective PreProc
highlight default link beamtalkDocComment SpecialComment
highlight default link beamtalkEscape SpecialChar
highlight default link beamtalkField Identifier
highlight default link beamtalkIgnore PreProc
highlight default link beamtalkMatch Conditional
highlight default link beamtalkMessage Function
highlight default link beamtalkMethod Function
highlight default link beamtalkModifier StorageClass
highlight default link beamtalkNumber Number
highlight default link beamtalkOperator Operator
highlight default link beamtalkParameter Identifier
highlight default link beamtalkReturn Statement
highlight default link beamtalkSelf Special
highlight default link beamtalkSlot Keyword
highlight default link beamtalkSlotName Identifier
highlight default link beamtalkString String
highlight default link beamtalkSymbol Constant
highlight default link beamtalkTodo Todo

let b:current_syntax = 'beamtalk'
