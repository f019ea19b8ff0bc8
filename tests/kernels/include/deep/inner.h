typedef int number;
#define DEEP 21
