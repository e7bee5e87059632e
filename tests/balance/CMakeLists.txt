foreach(name balancer payoff shares)
    cleave_add_test(balance_${name} SOURCES test_${name}.c USES cleave_balance)
endforeach()
