# The console's files as C strings, for src/server/console_routes.cpp.
.macro embed symbol, file
  .globl \symbol
\symbol:
  .incbin "\file"
  .byte 0
.endm

.section .rodata
embed tarn_console_page, index.html
embed tarn_console_icon, icon.svg
embed tarn_console_script, console.js
embed tarn_console_styles, console.css

.section .note.GNU-stack, "", @progbits
